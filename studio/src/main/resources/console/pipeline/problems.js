import { listing } from "../ui/code.js";
import { h } from "../ui/dom.js";
import { place } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { note } from "../ui/parts.js";

/** The shown update's errors, each with its row and its code. @param {import("./loader.js").Snapshot} snapshot */
export function errorList({ errors }) {
  return [
    ...(errors.value?.errors ?? []).map((error) => problemCard(error, "bad")),
    ...(errors.value?.notes ?? []).map(note),
    note(errors.refusal),
  ];
}

/** @param {ExplainedProblem} explained @param {"bad" | "warn"} tone */
export function problemCard({ problem, excerpt, detail }, tone) {
  return h(
    "article",
    { class: `problem surface ${tone}` },
    h(
      "div",
      {},
      h("h3", {}, icon(tone === "bad" ? "cross" : "warning"), problem.reason),
      h("p", { class: "message" }, problem.message),
      h("p", { class: "muted" }, problem.remedy),
      detail && h("pre", { class: "detail" }, detail),
      problem.place && !excerpt && h("code", { class: "place" }, place(problem.place)),
    ),
    problem.place &&
      excerpt &&
      h(
        "figure",
        { class: "code" },
        h("figcaption", { class: "place" }, place(problem.place)),
        listing(excerpt.lines, excerpt.firstLine, problem.place.line),
      ),
  );
}
