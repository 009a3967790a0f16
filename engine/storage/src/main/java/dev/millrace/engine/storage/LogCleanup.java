package dev.millrace.engine.storage;

import java.util.Map;

/**
 * Who deletes the expired commits of a table's log. Delta would after each checkpoint, whoever has yet to read them. So its
 * own clean-up is turned off, and maintenance does the same for as far as the table's readers allow.
 */
public final class LogCleanup {
    /** Whether maintenance cleans the log: what Delta's property would be if Millrace had not set it. */
    public static final String BY_MAINTENANCE = "millrace.logCleanup";

    private static final String BY_DELTA = "delta.enableExpiredLogCleanup";

    private LogCleanup() {}

    /** Changes the properties that a table is about to get, of which its definition has declared these. */
    public static void takeOver(Map<String, String> properties, Map<String, String> declared) {
        boolean isOurs = properties.containsKey(BY_MAINTENANCE)
                && properties.containsKey(BY_DELTA)
                && !declared.containsKey(BY_DELTA);
        if (!isOurs) {
            properties.put(BY_MAINTENANCE, properties.getOrDefault(BY_DELTA, "true"));
        }
        properties.put(BY_DELTA, "false");
    }
}
