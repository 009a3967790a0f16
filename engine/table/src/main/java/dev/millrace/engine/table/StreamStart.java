package dev.millrace.engine.table;

import dev.millrace.connector.api.ConnectorOptions;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.engine.storage.Storage;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/**
 * Where the streams of a flow begin that has been reset or adopted. This is a stored format. It is in force once the table's
 * ledger has its token, and counts only until the flow has a checkpoint.
 *
 * @param options by source, read options that replace any others of where to start
 * @param filesUntil where release 0.1 kept the one option of a stream of files: the time up to which files are passed over, in milliseconds since 1970
 */
public record StreamStart(Map<String, Map<String, String>> options, Map<String, Long> filesUntil) {
    public static final StreamStart BEGINNING = new StreamStart(Map.of(), Map.of());

    public static StreamStart of(UpdateStorage storage, Ledger ledger, String flow) {
        long token = ledger.restartToken(flow);
        if (token == 0) {
            return BEGINNING;
        }
        Path file = file(storage, ledger, flow, token);
        return storage.files()
                .read(file, StreamStart.class)
                .orElseThrow(() -> new ProblemException(
                        Reason.CheckpointDamaged,
                        "The file %s, which says where the flow %s starts, is missing.".formatted(file, flow),
                        "Restore it from a backup, or " + RefreshRemedies.reset(flow) + "."));
    }

    /** Stores it, and has the commit put it in force, with the flow's batches numbered anew. */
    void enter(UpdateStorage storage, Ledger ledger, String flow, DeltaCommit commit) {
        storage.fence().run();
        storage.files().write(file(storage, ledger, flow, ledger.fingerprint(storage.update())), this);
        ledger.restart(commit, flow, storage.update());
    }

    /** For the sources of connectors. */
    public Map<String, Map<String, String>> bySource() {
        Map<String, Map<String, String>> all = new HashMap<>(options);
        filesUntil.forEach((source, time) -> all.put(source, Map.of("filesUntil", time.toString())));
        return all;
    }

    /** For a read of a Delta table. */
    public Input applyTo(Input input) {
        Map<String, String> own = input.streaming() ? options.get(input.source()) : null;
        return own == null ? input : input.withOptions(ConnectorOptions.startingAt(input.options(), own));
    }

    private static Path file(UpdateStorage storage, Ledger ledger, String flow, long token) {
        return new Path(storage.state(ledger.generation()), Storage.encode(flow) + "/start-" + token + ".json");
    }
}
