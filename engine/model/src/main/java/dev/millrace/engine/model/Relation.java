package dev.millrace.engine.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Something that a query reads, as it is written. */
public sealed interface Relation {
    int line();

    boolean streaming();

    /** The options are those of a WITH clause, and any time travel as Delta's option for it. */
    record Named(List<String> parts, Map<String, String> options, boolean streaming, int line) implements Relation {}

    /** A read in code, by format. The schema is DDL. */
    record Load(
            String format,
            List<String> paths,
            Map<String, String> options,
            @Nullable String schema,
            boolean streaming,
            int line)
            implements Relation {}

    /** The options are the named arguments, and the entries of a map among the others. */
    record Call(String function, List<String> arguments, Map<String, String> options, boolean streaming, int line)
            implements Relation {}
}
