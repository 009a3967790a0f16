import { get } from "../api.js";
import { link } from "../routes.js";
import { h, patch } from "../ui/dom.js";
import { count, number, time } from "../ui/format.js";
import { labels, nothing, table } from "../ui/parts.js";
import { badge } from "../ui/states.js";
import { filters } from "./filters.js";

/** @typedef {import("../routes.js").Route} Route */

const STATES = ["Failed", "Canceled", "Running", "Pending", "Ready", "Suspended"];
const HEADINGS = ["Pipeline", "State", "Status", "Labels", "Service account", "Last completed", "Next"];

/** @returns {import("../main.js").Page} */
export function listPage() {
  const controls = filters();
  const states = h("nav", { class: "state-counts", "aria-label": "States" });
  const results = h("div", { class: "pipelines surface" });
  const pager = h("nav", { class: "pager", "aria-label": "Pages" });
  return {
    element: h("div", { class: "list-page" }, h("h1", {}, "Pipelines"), states, controls.element, results, pager),
    async show(route, signal) {
      controls.show(route.params);
      /** @type {PipelineList} */
      const list = await get(["pipelines"], signal, route.params);
      controls.show(route.params, list);
      patch(states, stateCounts(route, list));
      patch(results, list.total ? table(HEADINGS, list.items.map(row)) : nothing(whyEmpty(list)));
      patch(pager, pages(route, list));
    },
  };
}

/** @param {Route} route @param {PipelineList} list */
function stateCounts(route, { states }) {
  const all = Object.values(states).reduce((sum, each) => sum + each, 0);
  return ["", ...STATES].map((state) =>
    h(
      "a",
      {
        class: "surface",
        href: link(route, { state, page: "" }),
        "aria-current": state === (route.params.state ?? ""),
        "data-state": state,
      },
      state ? badge(state) : h("span", { class: "muted" }, "All"),
      h("strong", {}, number(state ? (states[state] ?? 0) : all)),
    ),
  );
}

/** @param {PipelineSummary} pipeline */
function row(pipeline) {
  const { namespace, name, message } = pipeline;
  return [
    [
      h("a", { class: "name", href: link({ pipeline, params: {} }) }, name),
      h("small", {}, `${namespace} · ${pipeline.mode}${pipeline.development ? " · Development" : ""}`),
    ],
    badge(pipeline.state),
    [pipeline.reason, h("small", { class: "clipped", title: message }, message)],
    h("div", { class: "labels" }, labels(pipeline.labels)),
    pipeline.serviceAccount,
    time(pipeline.lastCompletionTime) ?? h("span", { class: "muted" }, "never"),
    time(pipeline.nextScheduleTime),
  ];
}

/** @param {PipelineList} list */
function whyEmpty(list) {
  return list.namespaces.length
    ? "No pipeline passes these filters."
    : "There is no pipeline that you may list. Apply one with kubectl, and it will appear here.";
}

/** @param {Route} route @param {PipelineList} list */
function pages(route, { total, page, pages: last }) {
  /** @param {number} to @param {string} title */
  const turn = (to, title) =>
    h("a", { class: "button", href: to >= 1 && to <= last && link(route, { page: String(to) }) }, title);
  return [
    h("span", { class: "muted" }, count(total, "pipeline")),
    last > 1 && [turn(page - 1, "Previous"), `Page ${page} of ${last}`, turn(page + 1, "Next")],
  ];
}
