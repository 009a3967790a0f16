import { h } from "./dom.js";

const KEYWORDS = `all and as between by case cast constraint create cross def distinct drop else end except expect fail
  flow from full group having import in inner insert into is join left like limit materialized not null on or order outer
  over partition refresh return right row select stream streaming table then union update using view violation when where
  with`.split(/\s+/);

const TOKEN = new RegExp(String.raw`(--.*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b(?:${KEYWORDS.join("|")})\b)`, "i");

/** Longer lines are left plain, since the search for a string's end is quadratic at worst. */
const LONGEST_COLOURED = 1000;

/**
 * Numbered lines of SQL or Python.
 * @param {string[]} lines
 * @param {number} firstLine
 * @param {number} [faultyLine]
 */
export function listing(lines, firstLine, faultyLine) {
  return h(
    "pre",
    { class: "listing", tabindex: 0 },
    lines.map((text, index) =>
      h(
        firstLine + index === faultyLine ? "mark" : "span",
        { class: "line", "data-number": firstLine + index },
        h("code", {}, text.length > LONGEST_COLOURED ? text : text.split(TOKEN).map(colour)),
      ),
    ),
  );
}

/** A split puts the tokens at the odd indexes. @param {string} text @param {number} index */
function colour(text, index) {
  if (index % 2 === 0) {
    return text;
  }
  return h("span", { class: text.startsWith("--") ? "muted" : /^['"]/.test(text) ? "string" : "keyword" }, text);
}
