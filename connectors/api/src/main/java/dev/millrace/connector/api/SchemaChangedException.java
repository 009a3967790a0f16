package dev.millrace.connector.api;

import java.util.List;

/**
 * Ends a running stream that has stored a wider schema. No row of the files that widened it has been read, so the flow
 * goes on once it is planned again and started on the same checkpoint.
 */
public class SchemaChangedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SchemaChangedException(List<String> columns) {
        super("The source has new or wider columns: " + String.join(", ", columns) + ".");
    }
}
