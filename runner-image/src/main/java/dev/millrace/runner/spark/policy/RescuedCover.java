package dev.millrace.runner.spark.policy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.Serializable;
import java.util.Locale;
import java.util.Set;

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
            String kept = RescuedFields.keep(
                    copy.path("rescued").asText("{}"), name -> shown.contains(name.toLowerCase(Locale.ROOT)));
            copy.retain("file", "place");
            if (!kept.equals("{}")) {
                copy.put("rescued", kept);
            }
        }
        return copy;
    }
}
