// A pipeline's graph, joined with the report of one update. Nothing here touches the page.

/**
 * @typedef {object} Vertex
 * @property {Dataset} dataset
 * @property {FlowReport[]} flows
 * @property {string} [state] absent for what no flow in the report writes
 * @property {number} [rows] written in this update
 * @property {Map<string, {action: string, passed: number, failed: number}>} rules by name
 *
 * @typedef {{source: string, target: string, streaming: boolean}} Edge
 * @typedef {{vertices: Map<string, Vertex>, edges: Edge[]}} Model
 */

/** A dataset with several flows takes the first of these states that any of them has. */
const STATES = ["Failed", "Running", "Skipped", "Stopped", "Queued", "Idle", "Completed", "Excluded"];

/**
 * A dataset that only the report knows, as with an older runner or an earlier definition, stands alone.
 * @param {Dataset[]} datasets
 * @param {FlowReport[]} flows
 * @returns {Model}
 */
export function buildModel(datasets, flows) {
  /** @type {Map<string, Vertex>} */
  const vertices = new Map(datasets.map((dataset) => [dataset.name, { dataset, flows: [], rules: new Map() }]));
  for (const flow of flows) {
    const dataset = { name: flow.dataset, kind: "Dataset", columns: [], expectations: [], flows: [] };
    /** @type {Vertex} */
    const vertex = vertices.get(flow.dataset) ?? { dataset, flows: [], rules: new Map() };
    vertices.set(flow.dataset, vertex);
    vertex.flows.push(flow);
    vertex.state = STATES.find((state) => state === vertex.state || state === flow.state);
    vertex.rows = (vertex.rows ?? 0) + flow.outputRows;
    const quarantine = vertices.get(`${flow.dataset}_quarantine`);
    if (quarantine?.dataset.kind === "Quarantine") {
      quarantine.rows = (quarantine.rows ?? 0) + flow.quarantinedRows;
    }
  }
  for (const { dataset, name, action, passed, failed } of flows.flatMap((flow) => flow.expectations)) {
    const rules = vertices.get(dataset)?.rules;
    const earlier = rules?.get(name) ?? { passed: 0, failed: 0 };
    rules?.set(name, { action, passed: earlier.passed + passed, failed: earlier.failed + failed });
  }
  return { vertices, edges: datasets.flatMap(edgesInto).filter((edge) => vertices.has(edge.source)) };
}

/** One for each input, however many flows read it. @param {Dataset} dataset @returns {Edge[]} */
function edgesInto({ name, flows }) {
  const inputs = new Map(flows.flatMap((flow) => flow.inputs).map((input) => [input.dataset, input.streaming]));
  inputs.delete(name);
  return [...inputs].map(([source, streaming]) => ({ source, target: name, streaming }));
}

/**
 * The dataset, with what it reads and what reads it, up to that many steps away.
 * @param {Model} model
 * @param {string} name
 * @param {number} steps
 * @returns {Model}
 */
export function around({ vertices, edges }, name, steps) {
  /** @param {"source" | "target"} from @param {"source" | "target"} to */
  const reach = (from, to) => {
    const found = new Set([name]);
    for (let step = 0, known = 0; step < steps && known < found.size; step++) {
      known = found.size;
      for (const edge of edges.filter((each) => found.has(each[from]))) {
        found.add(edge[to]);
      }
    }
    return found;
  };
  const kept = new Set([...reach("source", "target"), ...reach("target", "source")]);
  return {
    vertices: new Map([...vertices].filter(([each]) => kept.has(each))),
    edges: edges.filter((edge) => kept.has(edge.source) && kept.has(edge.target)),
  };
}

/** The last part of a table's name or of a path, and what comes before it. @param {Dataset} dataset */
export function splitName({ name, kind }) {
  const last = kind === "Files" || kind === "Source" ? /^(.*)\/([^/]+\/?)$/s : /^(.*?)\.(`(?:[^`]|``)*`|[^.`]*)$/s;
  const [, parent = "", short = name] = last.exec(name) ?? [];
  return { parent, short };
}
