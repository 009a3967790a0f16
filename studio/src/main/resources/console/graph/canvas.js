import { h, patch } from "../ui/dom.js";
import { tone } from "../ui/states.js";
import { card } from "./card.js";
import { CARD, layOut } from "./layout.js";

const PADDING = 28;
const READABLE_ZOOM = 0.6;

/** @type {cytoscape.StylesheetJson} */
const STYLE = [
  { selector: "node", style: { ...CARD, shape: "rectangle", "background-opacity": 0, "overlay-opacity": 0 } },
  {
    selector: "edge",
    style: {
      width: 1.6,
      events: "no",
      "line-color": "#8c9bb0",
      "target-arrow-color": "#8c9bb0",
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.9,
      "curve-style": "unbundled-bezier",
      "edge-distances": "node-position",
      "control-point-weights": (edge) => edge.data("weights"),
      "control-point-distances": (edge) => edge.data("distances"),
      "source-endpoint": "50% 0",
      "target-endpoint": "-50% 0",
    },
  },
  { selector: "edge.batch", style: { "line-style": "dashed", "line-dash-pattern": [5, 4] } },
  { selector: "edge.near", style: { width: 2.2, "line-color": "#3b82f6", "target-arrow-color": "#3b82f6" } },
  { selector: "edge.dimmed", style: { opacity: 0.2 } },
];

/**
 * Draws a model, and knows nothing of routes or the API. Cytoscape has the edges, the viewport and the gestures; the
 * cards are HTML laid over its nodes. The layout is made again only when the graph's shape changes.
 * @param {(dataset: string | undefined) => void} onSelect
 */
export function graphCanvas(onSelect) {
  const viewport = h("div", { class: "viewport" });
  const layer = h("div", { class: "cards" });
  /** @type {Map<string, HTMLElement>} */
  let cards = new Map();
  /** @type {cytoscape.Core | undefined} */
  let core;
  let shape = "";
  /** @type {string | undefined} */
  let revealed;
  let moved = false;

  /** Cytoscape measures its container, so it starts only when that is on the page. */
  function start() {
    const cy = cytoscape({
      container: viewport,
      style: STYLE,
      minZoom: 0.02,
      maxZoom: 1.6,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    cy.on("viewport", () => {
      layer.style.transform = `translate(${cy.pan().x}px, ${cy.pan().y}px) scale(${cy.zoom()})`;
      layer.classList.toggle("far", cy.zoom() < 0.3);
    });
    cy.on("dragpan scrollzoom pinchzoom", () => {
      moved = true;
    });
    cy.on("resize", () => moved || fit());
    cy.on("tap", ({ target }) => onSelect(target === cy ? undefined : target.data("name")));
    cy.on("mouseover mouseout", "node", ({ type, target }) => {
      viewport.title = type === "mouseover" ? target.data("name") : "";
    });
    return cy;
  }

  /** @param {cytoscape.Core} cy @param {import("./model.js").Model} model */
  function arrange(cy, model) {
    cy.elements().remove();
    cy.add(layOut(model));
    cards = new Map();
    for (const node of cy.nodes()) {
      const element = h("div", { "data-dataset": node.data("name") });
      const { x, y } = node.position();
      const box = { left: x - CARD.width / 2, top: y - CARD.height / 2, ...CARD };
      for (const [property, pixels] of Object.entries(box)) {
        element.style.setProperty(property, `${pixels}px`);
      }
      cards.set(node.data("name"), element);
    }
    layer.replaceChildren(...cards.values());
    revealed = undefined;
    fit();
  }

  function fit() {
    moved = false;
    core?.fit(undefined, PADDING);
    core?.zoom(Math.min(1, core.zoom())).center();
  }

  /** @param {cytoscape.Core} cy @param {cytoscape.NodeCollection} node */
  function reveal(cy, node) {
    const { x1, y1, x2, y2 } = node.renderedBoundingBox();
    if (cy.zoom() < READABLE_ZOOM || x1 < 0 || y1 < 0 || x2 > cy.width() || y2 > cy.height()) {
      moved = true;
      cy.zoom(Math.max(cy.zoom(), 0.8)).center(node);
    }
  }

  return {
    element: h("div", { class: "canvas", "aria-hidden": true }, viewport, layer),
    fit,
    close: () => core?.destroy(),

    /** @param {number} factor */
    zoom(factor) {
      moved = true;
      core?.zoom({ level: core.zoom() * factor, renderedPosition: { x: core.width() / 2, y: core.height() / 2 } });
    },

    /**
     * @param {import("./model.js").Model} model
     * @param {string | undefined} selected
     * @param {(dataset: string) => boolean} isLit the others are dimmed
     */
    show(model, selected, isLit) {
      core ??= start();
      const nextShape = JSON.stringify([[...model.vertices.keys()].sort(), model.edges]);
      if (nextShape !== shape) {
        shape = nextShape;
        arrange(core, model);
      }
      for (const [name, vertex] of model.vertices) {
        const element = cards.get(name) ?? h("div");
        element.className = `card ${tone(vertex.state)}`;
        element.classList.toggle("outside", ["Files", "Table", "Source"].includes(vertex.dataset.kind));
        element.classList.toggle("selected", name === selected);
        element.classList.toggle("dimmed", !isLit(name));
        patch(element, card(vertex));
      }
      for (const edge of core.edges()) {
        const ends = [edge.source().data("name"), edge.target().data("name")];
        edge.toggleClass("near", ends.includes(selected)).toggleClass("dimmed", !ends.every(isLit));
      }
      const chosen = core.nodes().filter((node) => node.data("name") === selected);
      if (selected !== revealed && chosen.nonempty()) {
        reveal(core, chosen);
      }
      revealed = selected;
    },
  };
}
