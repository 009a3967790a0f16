// All that a view shows follows from its address, so every view can be linked. The route is in the fragment, so that
// the console also works below a proxy's path prefix.

/**
 * @typedef {{namespace: string, name: string}} PipelineName
 * @typedef {{pipeline?: PipelineName, params: Record<string, string>}} Route
 * @typedef {Record<string, string | undefined>} Changes
 */

/** @returns {Route} */
export function currentRoute() {
  const [, path = "", query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const [, namespace, name] = /^\/pipelines\/([^/]+)\/([^/]+)$/.exec(path) ?? [];
  const params = Object.fromEntries(new URLSearchParams(query));
  return namespace && name ? { pipeline: { namespace, name }, params } : { params };
}

/**
 * The route's address with those changes. An empty or undefined value removes its parameter.
 * @param {Route} route
 * @param {Changes} [changes]
 */
export function link({ pipeline, params }, changes = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...params, ...changes })) {
    if (value) {
      query.set(name, value);
    }
  }
  return `#/${pipeline ? `pipelines/${pipeline.namespace}/${pipeline.name}` : ""}${query.size ? `?${query}` : ""}`;
}

/** @param {Changes} changes */
export function go(changes) {
  location.assign(link(currentRoute(), changes));
}

/** For typing, which would otherwise fill the browser's history. @param {Changes} changes */
export function amend(changes) {
  location.replace(link(currentRoute(), changes));
}
