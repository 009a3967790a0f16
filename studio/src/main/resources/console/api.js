const TOKEN = "millrace-token";

/** The operator's "no", with its reason. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** The token lasts as long as the tab, and no other site's request carries it, as one would a cookie. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem(TOKEN, value),
  clear: () => sessionStorage.removeItem(TOKEN),
};

/**
 * @template T
 * @param {string[]} path
 * @param {AbortSignal} signal
 * @param {Record<string, string>} [query]
 * @returns {Promise<T>}
 */
export async function get(path, signal, query = {}) {
  const bearer = token.get();
  const response = await fetch(`api/${path.map(encodeURIComponent).join("/")}?${new URLSearchParams(query)}`, {
    signal,
    headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
  });
  if (!response.ok) {
    const body = await response.json().catch(() => ({}));
    throw new Refusal(response.status, body.message ?? `The server answered with HTTP ${response.status}.`);
  }
  return response.json();
}

/**
 * For a part that the page can do without: if it is forbidden, gone or damaged, the reason takes its place.
 * @template T
 * @param {Promise<T>} answer
 * @returns {Promise<{value?: T, refusal?: string}>}
 */
export async function optional(answer) {
  try {
    return { value: await answer };
  } catch (error) {
    if (error instanceof Refusal && [403, 404, 409].includes(error.status)) {
      return { refusal: error.message };
    }
    throw error;
  }
}
