/** @typedef {{x: number, y: number}} Point */

export const CARD = { width: 216, height: 84 };
const RANK_GAP = 52;

/**
 * Places the datasets from left to right, and routes each edge around the cards in its way.
 * @param {import("./model.js").Model} model
 * @returns {cytoscape.ElementDefinition[]}
 */
export function layOut({ vertices, edges }) {
  // Dagre keeps its nodes in plain objects, where a dataset named __proto__ would be lost.
  const ids = new Map([...vertices.keys()].map((name, index) => [name, `n${index}`]));
  const id = (/** @type {string} */ name) => ids.get(name) ?? "";
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: RANK_GAP, nodesep: 28, edgesep: 8 });
  for (const each of ids.values()) {
    graph.setNode(each, { ...CARD });
  }
  for (const { source, target } of edges) {
    graph.setEdge(id(source), id(target), {});
  }
  dagre.layout(graph);

  const nodes = [...ids].map(([name, each]) => {
    const { x, y } = graph.node(each);
    return { data: { id: each, name }, position: { x, y } };
  });
  const curves = edges.map((edge) => {
    const [source, target] = [id(edge.source), id(edge.target)];
    const route = curve(graph.node(source), graph.node(target), graph.edge(source, target).points);
    return { data: { source, target, ...route }, classes: edge.streaming ? "streaming" : "batch" };
  });
  return [...nodes, ...curves];
}

/**
 * Control points that leave and enter each rank level, as Cytoscape wants them: along and across the straight line.
 * @param {Point} from
 * @param {Point} to
 * @param {Point[]} points Dagre's, of which every second is in a rank that the edge passes
 */
function curve(from, to, points) {
  const reach = (CARD.width + RANK_GAP) / 2;
  const passed = points.slice(1, -1).filter((_, index) => index % 2 === 1);
  const controls = [from, ...passed, to]
    .flatMap(({ x, y }) => [
      { x: x - reach + 4, y },
      { x: x + reach - 4, y },
    ])
    .slice(1, -1);
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  return {
    weights: controls.map(({ x, y }) => ((x - from.x) * dx + (y - from.y) * dy) / length ** 2),
    distances: controls.map(({ x, y }) => ((y - from.y) * dx - (x - from.x) * dy) / length),
  };
}
