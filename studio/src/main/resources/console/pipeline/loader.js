import { get, optional } from "../api.js";

/**
 * @typedef {object} Snapshot
 * @property {PipelineSummary} pipeline
 * @property {{value?: PipelineGraph, refusal?: string}} graph
 * @property {{value?: UpdateDetail, refusal?: string}} update the one in the address, or else the one that explains the state
 * @property {{value?: UpdateErrors, refusal?: string}} errors
 * @property {{value?: UpdateSummary[], refusal?: string}} history
 */

/** How soon an answer that may be incomplete is asked for again. */
const RETRY_MILLIS = 15_000;

/** Fetches what a pipeline's page shows. @param {import("../routes.js").PipelineName} pipeline */
export function loader({ namespace, name }) {
  const path = ["pipelines", namespace, name];
  /** @type {ReturnType<typeof lastAnswer<PipelineGraph>>} */
  const graphs = lastAnswer();
  /** @type {ReturnType<typeof lastAnswer<UpdateErrors>>} */
  const explanations = lastAnswer();

  /** @param {Record<string, string>} params @param {AbortSignal} signal @returns {Promise<Snapshot>} */
  return async (params, signal) => {
    /** @type {PipelineDetail} */
    const { summary, graphVersion } = await get(path, signal);
    const shown = params.update ?? summary.update;
    const updatePath = ["updates", namespace, shown ?? ""];
    /** @type {[Snapshot["graph"], Snapshot["update"], Snapshot["history"]]} */
    const [graph, update, history] = await Promise.all([
      graphVersion ? graphs(graphVersion, true, () => get([...path, "graph"], signal)) : {},
      shown ? optional(get(updatePath, signal)) : {},
      params.view === "updates" ? optional(get([...path, "updates"], signal)) : {},
    ]);
    const { summary: run, status } = update.value ?? {};
    const errors = status?.problems.length
      ? await explanations(
          JSON.stringify([shown, run?.state, status.attempt, status.problems]),
          Boolean(run?.completionTime),
          () => get([...updatePath, "errors"], signal),
        )
      : {};
    return { pipeline: summary, graph, update, errors, history };
  };
}

/**
 * The graph and the errors cost the API server a request, so they are fetched only when their version changes.
 * @template T
 */
function lastAnswer() {
  /** @type {{version: string, expiry: number, answer: {value?: T, refusal?: string}} | undefined} */
  let last;
  /** @param {string} version @param {boolean} isSettled @param {() => Promise<T>} ask */
  return async (version, isSettled, ask) => {
    if (last?.version !== version || last.expiry < Date.now()) {
      const answer = await optional(ask());
      last = { version, answer, expiry: isSettled && answer.value ? Infinity : Date.now() + RETRY_MILLIS };
    }
    return last.answer;
  };
}
