import { link } from "../routes.js";
import { h } from "./dom.js";

/** @typedef {import("./dom.js").Leaf} Leaf */

/** Leaves out the facts that have no value. @param {Record<string, Leaf>} values */
export function facts(values) {
  return h(
    "dl",
    { class: "facts" },
    Object.entries(values).map(([term, value]) => value && h("div", {}, h("dt", {}, term), h("dd", {}, value))),
  );
}

/**
 * @param {string[]} headings one that starts with # is that of a column of numbers
 * @param {(Leaf | Leaf[])[][]} rows
 */
export function table(headings, rows) {
  const alignment = headings.map((heading) => heading.startsWith("#") && "numeric");
  const head = headings.map((heading, index) => h("th", { class: alignment[index] }, heading.replace("#", "")));
  const body = rows.map((cells) =>
    h(
      "tr",
      {},
      cells.map((cell, index) => h("td", { class: alignment[index] }, cell)),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/**
 * Links that set one parameter. The first is the default.
 * @param {import("../routes.js").Route} route
 * @param {string} parameter
 * @param {string[]} titles
 */
export function choices(route, parameter, titles) {
  const values = titles.map((title, index) => (index ? title.toLowerCase() : ""));
  const chosen = Math.max(0, values.indexOf(route.params[parameter] ?? ""));
  return titles.map((title, index) =>
    h("a", { href: link(route, { [parameter]: values[index] }), "aria-current": index === chosen }, title),
  );
}

/** Each leads to the pipelines that have it too. @param {Record<string, string>} values */
export function labels(values) {
  return Object.entries(values).map(([key, value]) => {
    const selector = `${key}=${value}`;
    return h("a", { class: "label", href: link({ params: { selector } }), title: selector }, selector);
  });
}

/** @param {string | false | undefined} text */
export const note = (text) => text && h("p", { class: "note" }, text);

/** @param {string} text */
export const nothing = (text) => h("p", { class: "nothing" }, text);

/** Sets a control from the address, unless someone is typing in it. @param {HTMLInputElement} input */
export function follow(input, value = "") {
  if (document.activeElement !== input) {
    input.value = value;
  }
}
