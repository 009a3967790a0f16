package dev.millrace.connector.jdbc;

import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;

/** A cursor's folder in the checkpoint: {@code N.json} for batch N, and a folder {@code N.ID} for each query made for it. */
record PollLog(StateFiles files, Path folder) {
    boolean has(long number) {
        return files.exists(file(number));
    }

    /** Empty for the start, which is no batch. */
    Optional<Poll> batch(long number) {
        return number == 0
                ? Optional.empty()
                : Optional.of(files.read(file(number), Poll.class)
                        .orElseThrow(() -> new ProblemException(
                                Reason.CheckpointDamaged,
                                "The cursor's position, " + file(number) + ", is missing.",
                                "Restore it from a backup, or fully refresh the table.")));
    }

    Optional<Poll> last() {
        return files.list(folder).stream()
                .filter(child -> child.getName().endsWith(".json"))
                .map(PollLog::number)
                .max(Comparator.naturalOrder())
                .flatMap(this::batch);
    }

    /** If an earlier try has got there late, its batch stands. */
    void plan(long number, Poll poll) {
        files.create(file(number), poll);
    }

    /** Only for a batch that the table has, and that no other follows. */
    void replace(long number, Poll poll) {
        files.write(file(number), poll);
    }

    /** Deletes what the batches so far have left and the next does not need, with the remains of queries that were cut short. */
    void release(long committed, Poll poll) {
        if (!poll.written()) {
            replace(committed, poll.asWritten());
        }
        files.delete(new Path(part(poll.folder(), "read")));
        Set<String> kept = new HashSet<>(Set.of(poll.folder(), file(committed).getName()));
        Optional.ofNullable(poll.memory())
                .ifPresent(memory -> memory.fingerprints().parts().forEach(part -> kept.add(part.folder())));
        files.list(folder).stream()
                .filter(child -> !kept.contains(child.getName()) && number(child) <= committed)
                .forEach(files::delete);
    }

    void discard(String query) {
        files.delete(new Path(folder, query));
    }

    String part(String query, String part) {
        return new Path(folder, query + "/" + part).toString();
    }

    private Path file(long number) {
        return new Path(folder, number + ".json");
    }

    private static long number(Path child) {
        return Long.parseLong(StringUtils.substringBefore(child.getName(), "."));
    }
}
