package dev.millrace.protocol;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.CatalogSpec;
import java.util.List;
import java.util.Map;

/** The query service's one route, and what it is started with. See docs/govern/query-service.md. */
public final class QueryApi {
    public static final int PORT = 8080;
    public static final String PATH = "/v1/query";

    /** The runner image's command. */
    public static final String COMMAND = "query";

    /** The variable with {@link Settings} as JSON. */
    public static final String SETTINGS = "MILLRACE_QUERY";

    /** With text, values come as a terminal shows them, and only the first rows of a long result. */
    public record Request(String statement, boolean text) {}

    /** Each row is an object; or for text an array of strings. */
    public record Answer(List<Column> columns, List<JsonNode> rows, boolean truncated) {}

    public record Column(String name, String type) {
        public boolean isNumeric() {
            return type.matches("(tiny|small|big)?int|float|double|decimal.*");
        }
    }

    /** The timeout is a duration, such as 60s. */
    public record Settings(
            String storage,
            String catalog,
            String schema,
            List<CatalogSpec> catalogs,
            Map<String, String> configuration,
            int maxRows,
            String timeout,
            int maxConcurrent) {}

    private QueryApi() {}
}
