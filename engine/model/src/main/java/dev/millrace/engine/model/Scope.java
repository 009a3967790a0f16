package dev.millrace.engine.model;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a definition inherits from its surroundings: the defaults for names, and the settings in force. */
public record Scope(String catalog, String schema, Map<String, String> settings) {

    public Scope {
        settings = Map.copyOf(settings);
    }

    public Scope with(String key, String value) {
        Map<String, String> changed = new HashMap<>(settings);
        changed.put(key, value);
        return new Scope(catalog, schema, changed);
    }

    /** Whether a name is written with the older prefix for a dataset of this pipeline. */
    public static boolean isLive(List<String> parts) {
        return parts.size() > 1 && parts.get(0).equalsIgnoreCase("live");
    }

    /** Completes a name of one to three parts. */
    public TableName qualify(List<String> written) {
        List<String> parts = isLive(written) ? written.subList(1, written.size()) : written;
        return switch (parts.size()) {
            case 1 -> new TableName(catalog, schema, parts.get(0));
            case 2 -> new TableName(catalog, parts.get(0), parts.get(1));
            case 3 -> new TableName(parts.get(0), parts.get(1), parts.get(2));
            default ->
                throw new ProblemException(
                        Reason.InvalidDefinition,
                        "The name " + String.join(".", parts) + " has " + parts.size() + " parts.",
                        "Write table, schema.table or catalog.schema.table.");
        };
    }
}
