package dev.millrace.cli.storage;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.millrace.cli.terminal.Terminal;

/** Work on a pipeline's storage. It runs on this machine, or is sent as JSON to a {@link StoragePod}. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "errand")
@JsonSubTypes({
    @JsonSubTypes.Type(value = SqlScript.class, name = "sql"),
    @JsonSubTypes.Type(value = EventQuery.class, name = "events"),
    @JsonSubTypes.Type(value = StoredLogs.class, name = "logs")
})
sealed interface StorageTask permits SqlScript, EventQuery, StoredLogs {
    /** What a pod reads from its standard input, as one line. So no statement is in a pod's spec or an audit log. */
    record Request(StorageSession lake, StorageTask errand) {}

    void run(StorageSession storage, Terminal terminal);

    default boolean needsSpark() {
        return true;
    }
}
