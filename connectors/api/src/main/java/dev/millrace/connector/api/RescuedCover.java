package dev.millrace.connector.api;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.millrace.engine.model.secret.Redaction;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/**
 * What policies leave of the copies that a flow keeps of its rescued values. Names are in lower case.
 *
 * @param masked what masked columns are called, in their tables and their sources. If there are none, copies are whole.
 * @param shown the fields that stay otherwise
 */
public record RescuedCover(Set<String> masked, Set<String> shown) implements Serializable {
    public static final RescuedCover NONE = new RescuedCover(Set.of(), Set.of());

    /** A row filter may hide any row, and so any value. */
    public static final RescuedCover ALL = new RescuedCover(Set.of("*"), Set.of());

    public RescuedCover {
        masked = Set.copyOf(masked);
        shown = Set.copyOf(shown);
    }

    public boolean hides() {
        return !masked.isEmpty();
    }

    /** Changes the copy, and returns it. */
    public ObjectNode over(ObjectNode copy) {
        if (hides()) {
            String kept =
                    keep(copy.path("rescued").asText("{}"), name -> shown.contains(name.toLowerCase(Locale.ROOT)));
            copy.retain("file", "place");
            if (!kept.equals("{}")) {
                copy.put("rescued", kept);
            }
        }
        return copy;
    }

    /** Rescued data with only these fields. In text that is no object, fields cannot be told apart. Those that stay are copied as written. */
    public static String keep(String rescued, Predicate<String> shown) {
        if (!rescued.stripLeading().startsWith("{")) {
            return Redaction.MASK;
        }
        ObjectNode kept = Json.MAPPER.createObjectNode();
        try (JsonParser in = Json.MAPPER.createParser(rescued.toCharArray())) {
            in.nextToken();
            while (in.nextToken() == JsonToken.FIELD_NAME) {
                String name = in.currentName();
                in.nextToken();
                int start = (int) in.currentTokenLocation().getCharOffset();
                in.skipChildren().finishToken();
                String value =
                        rescued.substring(start, (int) in.currentLocation().getCharOffset());
                if (name.equals("_file_path") ? showsAllFolders(value, shown) : shown.test(name)) {
                    kept.putRawValue(name, new RawValue(value));
                }
            }
            return kept.toString();
        } catch (IOException e) {
            return Redaction.MASK;
        }
    }

    /** A partition's folder has a column's value in its name. */
    private static boolean showsAllFolders(String path, Predicate<String> shown) {
        return Arrays.stream(path.split("/", -1))
                .filter(folder -> folder.contains("="))
                .allMatch(folder -> shown.test(StringUtils.substringBefore(folder, "=")));
    }
}
