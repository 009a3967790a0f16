import { get, Refusal, token } from "./api.js";
import { listPage } from "./list/page.js";
import { pipelinePage } from "./pipeline/page.js";
import { currentRoute, link } from "./routes.js";
import { shell } from "./shell.js";
import { signInPage } from "./sign-in.js";

/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {(route: import("./routes.js").Route, signal: AbortSignal) => Promise<void>} show
 *   Called for each new address, and again for each poll.
 * @property {() => void} [close]
 */

const POLL_MILLIS = 2000;

const frame = shell(signOut);
/** @type {{key: string, page: Page} | undefined} */
let open;
/** @type {{name: string} | undefined} */
let viewer;
let round = new AbortController();

/** @param {string} key @param {() => Page} create */
function turnTo(key, create) {
  if (open?.key !== key) {
    open?.page.close?.();
    open = { key, page: create() };
    frame.mount(open.page.element);
  }
  return open.page;
}

async function refresh() {
  round.abort();
  round = new AbortController();
  const { signal } = round;
  const route = currentRoute();
  const { pipeline } = route;
  try {
    viewer ??= await get(["viewer"], signal);
    frame.describe(route, viewer?.name);
    const page = turnTo(link({ pipeline, params: {} }), pipeline ? () => pipelinePage(pipeline) : listPage);
    await page.show(route, signal);
    frame.alert();
  } catch (error) {
    if (signal.aborted) {
      return;
    }
    if (error instanceof Refusal && error.status === 401) {
      askForToken(token.get() ? error.message : "");
      return;
    }
    frame.alert(error instanceof Refusal ? error.message : `The page is out of date, and keeps trying. ${error}`);
  }
  setTimeout(() => signal.aborted || document.hidden || refresh(), POLL_MILLIS);
}

/** @param {string} refusal */
function askForToken(refusal) {
  token.clear();
  viewer = undefined;
  frame.describe({ params: {} });
  frame.alert(refusal);
  turnTo("sign-in", () => signInPage(refresh));
}

function signOut() {
  token.clear();
  location.reload();
}

addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
