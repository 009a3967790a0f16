package dev.millrace.cli.local;

import dev.millrace.api.CheckpointReset;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.protocol.UpdateRequest.Selection;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The flags that choose an update's datasets and repairs, on this machine and in a cluster alike. */
public final class RefreshOptions {
    @Option(names = "--refresh", split = ",", paramLabel = "DATASET", description = "Updates only these datasets.")
    List<String> refresh = new ArrayList<>();

    @Option(
            names = "--full-refresh",
            split = ",",
            paramLabel = "DATASET",
            description = "Empties these tables and reads their sources again.")
    List<String> fullRefresh = new ArrayList<>();

    @Option(names = "--full-refresh-all", description = "Does so for every table that allows it.")
    boolean fullRefreshAll;

    @Option(
            names = "--accept-loss",
            split = ",",
            paramLabel = "DATASET",
            description = "Lets a full refresh empty these tables though their sources no longer have all their rows.")
    List<String> acceptLoss = new ArrayList<>();

    @Option(
            names = "--quarantine",
            paramLabel = "RULE",
            description = "Sends this rule's violations to quarantine, in this update.")
    List<String> quarantine = new ArrayList<>();

    @Option(
            names = "--reset-checkpoint",
            paramLabel = "FLOW=START",
            description =
                    "Starts a stream again, and keeps its rows. START is a Delta version, a time, Kafka's offsets, earliest or latest.")
    List<String> resets = new ArrayList<>();

    @Option(
            names = "--statement",
            paramLabel = "SQL",
            description = "Runs a DELETE or an UPDATE on one of the pipeline's streaming tables.")
    List<String> statements = new ArrayList<>();

    @Option(
            names = "--backfill",
            split = ",",
            paramLabel = "FLOW",
            description = "Runs only this ONCE or REPLACE WHERE flow, over the range that --set gives.")
    List<String> backfill = new ArrayList<>();

    public Selection selection() {
        return new Selection(
                refresh,
                fullRefresh,
                fullRefreshAll,
                new UpdateRequest.Repairs(
                        quarantine,
                        resets.stream().map(RefreshOptions::reset).toList(),
                        statements,
                        backfill,
                        acceptLoss));
    }

    private static CheckpointReset reset(String written) {
        String[] parts = written.split("=", 2);
        if (parts.length < 2 || parts[0].isBlank() || parts[1].isBlank()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "--reset-checkpoint needs a flow and where it starts.",
                    "Write it as in orders=42, orders=2026-03-02T08:00:00Z or orders=latest.");
        }
        return new CheckpointReset(parts[0], parts[1]);
    }
}
