// What layout.js uses of Dagre, whose WebJar has no types.

declare namespace dagre {
  namespace graphlib {
    class Graph {
      setGraph(options: { rankdir: "LR"; ranksep: number; nodesep: number; edgesep: number }): void;
      setNode(id: string, size: { width: number; height: number }): void;
      setEdge(source: string, target: string, options: object): void;
      node(id: string): { x: number; y: number };
      edge(source: string, target: string): { points: { x: number; y: number }[] };
    }
  }

  function layout(graph: graphlib.Graph): void;
}
