const SVG = "http://www.w3.org/2000/svg";
const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z";

const PATHS = {
  check: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  cross: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4zM6 6l4 4M10 6l-4 4",
  spin: "M8 1.75a6.25 6.25 0 1 1-6.25 6.25",
  pulse: "M1.5 8h3l2-5 3 10 2-5h3",
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  pause: `${RING}M6.5 5.8v4.4M9.5 5.8v4.4`,
  stop: `${RING}M6.2 6.2h3.6v3.6H6.2z`,
  skip: "M3 3.5L7.5 8 3 12.5M8.5 3.5L13 8l-4.5 4.5",
  dash: `${RING}M5.5 8h5`,
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.6v.1",
  stream: "M2 4q3-2.5 6 0t6 0M2 8q3-2.5 6 0t6 0M2 12q3-2.5 6 0t6 0",
  table: "M2 3h12v10H2zM2 6.5h12M6.5 6.5V13",
  eye: "M1.5 8Q8 -.5 14.5 8Q8 16.5 1.5 8zM8 6.5a1.5 1.5 0 1 0 0 3a1.5 1.5 0 0 0 0-3z",
  exit: "M7 3H2.5v10H7M6 8h8M11 5l3 3-3 3",
  enter: "M9 3h4.5v10H9M2 8h8M7 5l3 3-3 3",
  shield: "M8 1.75l5.5 2v4q0 4.5-5.5 6.5q-5.5-2-5.5-6.5v-4z",
  folder: "M1.75 3.25h4.5l1.5 2h6.5v7.5H1.75z",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  frame: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  close: "M4 4l8 8M12 4l-8 8",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
