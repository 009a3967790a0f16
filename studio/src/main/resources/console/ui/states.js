import { h } from "./dom.js";
import { words } from "./format.js";
import { icon } from "./icons.js";

/**
 * The states of pipelines, updates and flows. Each has a colour, a shape and its name, so none relies on colour alone.
 * @type {Record<string, [tone: string, icon: import("./icons.js").IconName]>}
 */
const LOOKS = {
  Ready: ["good", "check"],
  Completed: ["good", "check"],
  Failed: ["bad", "cross"],
  Running: ["busy", "spin"],
  Initializing: ["busy", "spin"],
  Idle: ["busy", "pulse"],
  Stopping: ["warn", "spin"],
  Stopped: ["warn", "stop"],
  Canceled: ["warn", "stop"],
  Skipped: ["warn", "skip"],
  Pending: ["calm", "clock"],
  Queued: ["calm", "clock"],
  WaitingForResources: ["calm", "clock"],
  Suspended: ["calm", "pause"],
};

/** @param {string | undefined} state */
export const tone = (state) => LOOKS[state ?? ""]?.[0] ?? "calm";

/** @param {string} state */
export function badge(state) {
  return h("span", { class: `badge ${tone(state)}` }, icon(LOOKS[state]?.[1] ?? "dash"), words(state));
}
