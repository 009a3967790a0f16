import { link } from "../routes.js";
import { h } from "../ui/dom.js";
import { count, duration, number, time } from "../ui/format.js";
import { facts, note, nothing, table } from "../ui/parts.js";
import { badge } from "../ui/states.js";
import { errorList, problemCard } from "./problems.js";

/**
 * @typedef {import("../routes.js").Route} Route
 * @typedef {import("./loader.js").Snapshot} Snapshot
 */

const HEADINGS = ["Flow", "State", "Technique", "#Written", "#Dropped", "#Quarantined", "#Duration"];

/** @param {Route} route @param {Snapshot} snapshot */
export function historyView(route, snapshot) {
  const { history, update } = snapshot;
  return [
    h(
      "nav",
      { class: "updates", "aria-label": "Updates" },
      note(history.refusal),
      history.value?.map((each) => entry(route, each, each.name === update.value?.summary.name)),
    ),
    h(
      "section",
      { class: "update" },
      update.value ? report(route, update.value, snapshot) : nothing(update.refusal ?? "No update has run yet."),
    ),
  ];
}

/** @param {UpdateSummary} update */
const purpose = ({ cause, validateOnly, fullRefresh }) =>
  [cause, validateOnly && "validation", fullRefresh && "full refresh"].filter(Boolean).join(", ");

/** @param {Route} route @param {UpdateSummary} update @param {boolean} isShown */
function entry(route, update, isShown) {
  const result = update.reason ?? (!update.validateOnly && count(update.outputRows, "row"));
  return h(
    "a",
    { href: link(route, { update: update.name }), "aria-current": isShown },
    h("strong", { class: "clipped" }, update.name),
    badge(update.state),
    h("small", { class: "clipped" }, [purpose(update), duration(update), result].filter(Boolean).join(" · ")),
    h("small", {}, time(update.startTime)),
  );
}

/** @param {Route} route @param {UpdateDetail} update @param {Snapshot} snapshot */
function report(route, { summary, status }, snapshot) {
  const rows = status.flows.map((flow) => [
    [
      h("a", { href: link(route, { view: "", dataset: flow.dataset, column: "" }) }, flow.name),
      flow.state !== "Failed" && h("small", {}, flow.message),
    ],
    badge(flow.state),
    flow.technique,
    number(flow.outputRows),
    number(flow.droppedRows),
    number(flow.quarantinedRows),
    duration(flow),
  ]);
  return [
    h("div", { class: "title" }, h("h2", {}, summary.name), badge(summary.state)),
    !status.problems.length && h("p", { class: "muted" }, status.message),
    facts({
      Cause: purpose(summary),
      Started: time(summary.startTime),
      Duration: duration(summary),
      Attempt: status.attempt > 0 && number(status.attempt),
      Pod: status.driverPod,
      Commit: status.gitCommits.map((commit) => commit.slice(0, 10)).join(", "),
    }),
    errorList(snapshot),
    status.warnings.map((problem) => problemCard({ problem }, "warn")),
    rows.length > 0 && h("div", { class: "flows surface" }, table(HEADINGS, rows)),
    note(omission(status)),
  ];
}

/** @param {UpdateDetail["status"]} status */
export const omission = ({ omittedFlows }) =>
  omittedFlows > 0 &&
  `The update's status has no room for ${count(omittedFlows, "flow")}. Failures are listed first, and the event log has all.`;
