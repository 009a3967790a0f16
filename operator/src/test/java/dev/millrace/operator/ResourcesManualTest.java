package dev.millrace.operator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The manual's tables of fields come from the CRDs. {@code -Dcrds.write} makes this test write them anew. */
class ResourcesManualTest {
    private static final Path PAGE = Path.of("../docs/reference/resources.md");
    private static final Pattern TABLE = Pattern.compile("(<!-- Generated: (\\w+)\\.(spec|status) -->\n)(\\|.*\n)*");

    @Test
    void listsEveryFieldAsItsCrdDescribesIt() throws IOException {
        Map<String, JsonNode> schemas = new HashMap<>();
        for (var kind : CrdTest.kinds().toList()) {
            schemas.put(
                    kind.getSimpleName(),
                    new YAMLMapper()
                            .readTree(CrdTest.file(kind).toFile())
                            .at("/spec/versions/0/schema/openAPIV3Schema/properties"));
        }
        String generated = TABLE.matcher(Files.readString(PAGE))
                .replaceAll(found -> Matcher.quoteReplacement(found.group(1)
                        + table(
                                schemas.get(found.group(2)).get(found.group(3)),
                                found.group(3).equals("spec"))));
        if (Boolean.getBoolean("crds.write")) {
            Files.writeString(PAGE, generated);
        }

        assertThat(Files.readString(PAGE))
                .as("-Dcrds.write brings it up to date")
                .isEqualTo(generated);
        assertThat(TABLE.matcher(generated).results()).hasSize(2 * schemas.size());
    }

    /** A status has no defaults, and kubectl explain has its inner fields. */
    private static String table(JsonNode schema, boolean isSpec) {
        StringBuilder table = new StringBuilder(
                isSpec
                        ? "| field | type | default | meaning |\n|---|---|---|---|\n"
                        : "| field | type | meaning |\n|---|---|---|\n");
        addRows(table, "", schema, isSpec);
        return table.toString();
    }

    private static void addRows(StringBuilder table, String prefix, JsonNode schema, boolean isSpec) {
        for (var entry : schema.path("properties").properties()) {
            JsonNode field = entry.getValue();
            String name = prefix + entry.getKey();
            boolean required = schema.path("required")
                    .valueStream()
                    .anyMatch(each -> each.asText().equals(entry.getKey()));
            table.append("| `%s` | %s |%s %s |\n"
                    .formatted(
                            name,
                            type(field),
                            isSpec ? " " + (required ? "required" : defaultOf(field)) + " |" : "",
                            field.path("description")
                                    .asText()
                                    .replace("|", "\\|")
                                    .replace("<", "&lt;")
                                    .replace("*", "\\*")));
            if (isSpec) {
                addRows(table, name + ".", field, true);
                addRows(table, name + "[].", field.path("items"), true);
            }
        }
    }

    private static String type(JsonNode field) {
        if (field.has("enum")) {
            return field.get("enum")
                    .valueStream()
                    .map(value -> "`" + value.asText() + "`")
                    .collect(Collectors.joining(", "));
        } else if (field.has("items")) {
            return "list of " + type(field.get("items"));
        }
        return field.has("additionalProperties") ? "map" : field.path("type").asText("quantity");
    }

    private static String defaultOf(JsonNode field) {
        JsonNode value = field.path("default");
        return value.isValueNode() ? "`" + value.asText() + "`" : "";
    }
}
