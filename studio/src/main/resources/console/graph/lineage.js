/** @typedef {ColumnName & {next: Branch[]}} Branch */

/** @param {ColumnName} name */
const key = ({ dataset, column }) => JSON.stringify([dataset, column]);

/**
 * The columns that one is computed from and those that it goes into, each way as a tree.
 * @param {import("./model.js").Model} model
 * @param {ColumnName} start
 */
export function traceColumn({ vertices }, start) {
  /** @type {Map<string, ColumnName[]>} */
  const sources = new Map();
  /** @type {Map<string, ColumnName[]>} */
  const readers = new Map();
  for (const { dataset } of vertices.values()) {
    for (const column of dataset.columns) {
      const name = { dataset: dataset.name, column: column.name };
      sources.set(key(name), column.sources);
      for (const source of column.sources) {
        readers.set(key(source), [...(readers.get(key(source)) ?? []), name]);
      }
    }
  }

  const datasets = new Set([start.dataset]);
  const followed = new Set();
  /**
   * A column that is met again is not followed again, or diamonds in a row would double the tree each time.
   * @param {ColumnName} from
   * @param {Map<string, ColumnName[]>} links
   * @returns {Branch[]}
   */
  const grow = (from, links) =>
    (links.get(key(from)) ?? []).map((name) => {
      const isNew = !followed.has(key(name));
      followed.add(key(name));
      datasets.add(name.dataset);
      return { ...name, next: isNew ? grow(name, links) : [] };
    });
  return { upstream: grow(start, sources), downstream: grow(start, readers), datasets };
}
