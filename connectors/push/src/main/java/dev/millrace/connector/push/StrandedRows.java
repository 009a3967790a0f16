package dev.millrace.connector.push;

import dev.millrace.engine.model.TableName;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/** Finds pushed rows that no flow will take, because their Flow was removed or given another table. */
final class StrandedRows {
    private static final int NAME_PARTS = 3;

    private StrandedRows() {}

    /** The served tables are those that have a Flow with push. */
    public static List<Problem> find(StateFiles files, PipelineFolder pipeline, List<TableName> served) {
        List<Path> folders = List.of(pipeline.inboxes());
        for (int depth = 0; depth < NAME_PARTS; depth++) {
            folders = folders.stream()
                    .flatMap(folder -> files.list(folder).stream())
                    .toList();
        }
        Set<String> known = served.stream()
                .map(table -> pipeline.inbox(table).toUri().getPath())
                .collect(Collectors.toSet());
        return folders.stream()
                .filter(folder -> !known.contains(folder.toUri().getPath())
                        && !new Inbox(files, folder).segments().isEmpty())
                .map(folder -> new Problem(
                        Reason.DatasetRemoved,
                        "Pushed rows wait in " + folder + ", and no Flow with push writes that table.",
                        "Put the Flow back until they are written, or delete the folder.",
                        null))
                .toList();
    }
}
