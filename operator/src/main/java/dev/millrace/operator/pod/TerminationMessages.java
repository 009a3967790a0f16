package dev.millrace.operator.pod;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Reads the JSON that a container has left. The kubelet shares 12 KiB evenly among a pod's containers, those that a
 * webhook has added too, and keeps the start of each message. So with four or more, the JSON may end anywhere.
 */
final class TerminationMessages {
    private static final Pattern CUT_ESCAPE = Pattern.compile("\\\\+(u\\p{XDigit}{0,3})?\\z");

    private TerminationMessages() {}

    /** Of a cut message it keeps the whole fields and the start of a text, but no part of a list or of a number. */
    static Optional<JsonNode> read(String message) {
        ObjectNode fields = Json.MAPPER.createObjectNode();
        try (JsonParser parser =
                Json.MAPPER.createParser(CUT_ESCAPE.matcher(message).replaceFirst("") + "…\"")) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                readFields(parser, fields);
            }
        } catch (IOException cut) {
            if (fields.get("problem") instanceof ObjectNode problem) {
                problem.putIfAbsent("message", problem.textNode("…"));
                problem.putIfAbsent("remedy", problem.textNode("The pod's log may tell more."));
            }
        }
        return fields.isEmpty() ? Optional.empty() : Optional.of(fields);
    }

    private static void readFields(JsonParser parser, ObjectNode into) throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                readFields(parser, into.putObject(name));
            } else {
                into.set(name, parser.readValueAsTree());
            }
        }
    }
}
