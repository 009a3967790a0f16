package dev.millrace.cli;

import static dev.millrace.cli.FakeApi.attachment;
import static dev.millrace.cli.FakeApi.tree;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.protocol.Attachment;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineGraph;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class GraphCommandTest extends ClusterCase {
    private static final String GRAPH = """
            datasets:
              - {name: '/in/"] --> x[<b>&amp;\\N', kind: Files, columns: [], flows: []}
              - name: main.shop.raw_orders
                kind: StreamingTable
                columns: [{name: "_a\\nb", type: int, sources: [{dataset: '/in/"] --> x[<b>&amp;\\N', column: end}]}]
                flows: [{inputs: [{dataset: '/in/"] --> x[<b>&amp;\\N', streaming: true}]}]
            """;

    @Test
    void namesStayTextInEveryFormat() throws IOException {
        assertFails(api.millrace("graph --pipeline shop"), 2, "has no graph", "--validate-only");
        api.on(
                "GET /api/v1/namespaces/sales/configmaps/millrace-graph-uid-shop",
                attachment(Attachment.GRAPH, Json.MAPPER.convertValue(tree(GRAPH), PipelineGraph.class)));

        assertThat(graph("-o mermaid")).isEqualTo("""
                flowchart LR
                  d0["#47;in/#34;#93; --#62; x#91;#60;b#62;#38;amp#59;#92;N<br>files"]
                  d1["main.shop.raw_orders<br>streaming table"]
                  d0 ==> d1
                """);
        assertThat(graph("-o mermaid --columns")).contains("d0c0[\"end\"]", "d1c0[\"#95;a#92;nb\"]", "d0c0 --> d1c0");
        assertThat(graph("-o dot"))
                .contains("d0 [label=\"/in/\\\"] --> x[<b>&amp;amp;\\\\N\\nfiles\"];", "d0 -> d1 [style=bold];");
        assertThat(graph("-o dot --columns"))
                .contains("subgraph cluster_d1", "d1c0 [label=\"_a\\\\nb\"];", "d0c0 -> d1c0;");
        assertThat(graph("-o text")).containsPattern("raw_orders +streaming table +STREAM /in/");
        assertThat(graph("--columns")).containsPattern("raw_orders +_a\\\\nb +int +/in/.*\\.end");
        assertThat(tree(graph("-o json")).findValues("columns")).isEmpty();
        assertThat(tree(graph("-o json --columns"))
                        .at("/datasets/1/columns/0/name")
                        .asText())
                .isEqualTo("_a\nb");
    }

    @Test
    void aNameThatIsNoPathPointsToTheFlag() {
        assertFails(Typed.millrace("graph", "shop"), 2, "--pipeline shop");
    }

    private String graph(String flags) {
        return api.millrace("graph --pipeline shop " + flags).out();
    }
}
