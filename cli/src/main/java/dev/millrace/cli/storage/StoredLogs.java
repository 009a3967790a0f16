package dev.millrace.cli.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.cli.terminal.Terminal;
import dev.millrace.cli.terminal.TextTable;
import dev.millrace.engine.storage.Storage;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Prints the last stored log that matches, or lists all that do.
 *
 * @param tail how many of the last lines; all if negative
 * @param names of the updates that still exist, by id
 */
record StoredLogs(
        @Nullable String pipeline,
        @Nullable String updateId,
        @Nullable Integer attempt,
        int tail,
        boolean list,
        Map<String, String> names,
        boolean json)
        implements StorageTask {
    private static final Pattern FOLDER = Pattern.compile("([0-9]{8}T[0-9]{6}Z)-(.+)-([0-9]{1,9})");

    private record Attempt(String startTime, @Nullable String update, String id, int attempt, String folder) {}

    @Override
    public boolean needsSpark() {
        return false;
    }

    @Override
    public void run(StorageSession storage, Terminal terminal) {
        Storage root = storage.open();
        Path logs = storage.pipeline(pipeline).logs();
        List<Attempt> found = root.files().list(logs).stream()
                .map(folder -> FOLDER.matcher(folder.getName()))
                .filter(Matcher::matches)
                .map(this::attemptOf)
                .filter(one -> (updateId == null || updateId.equals(one.id()))
                        && (attempt == null || attempt == one.attempt()))
                .toList();
        if (found.isEmpty()) {
            throw new ProblemException(
                    Reason.ResourceNotFound,
                    "The storage has no such log.",
                    "--list shows those that it has. A local run, a validation and a driver that never started store none.");
        } else if (!list) {
            Attempt last = found.get(found.size() - 1);
            LogLines out = new LogLines(terminal, json);
            read(root, new Path(logs, last.folder()), terminal, line -> out.print(last.id(), last.attempt(), line));
        } else if (json) {
            found.forEach(terminal::json);
        } else {
            TextTable table = new TextTable("STARTED", "UPDATE", "ID", "ATTEMPT");
            found.forEach(
                    one -> table.add(one.startTime(), Objects.toString(one.update(), "-"), one.id(), one.attempt()));
            table.print(terminal.out());
        }
    }

    private Attempt attemptOf(Matcher folder) {
        return new Attempt(
                folder.group(1).replaceFirst("(....)(..)(..)T(..)(..)(..)", "$1-$2-$3T$4:$5:$6"),
                names.get(folder.group(2)),
                folder.group(2),
                Integer.parseInt(folder.group(3)),
                folder.group());
    }

    private void read(Storage root, Path folder, Terminal terminal, Consumer<String> out) {
        List<Path> parts = root.files().list(folder);
        if (parts.size() > 1 && !parts.get(1).getName().equals("00002.log")) {
            terminal.note("This log is long, so only its start and its end were kept.");
        }
        Function<Path, List<String>> linesOf =
                part -> new String(root.files().content(part).orElse(new byte[0]), UTF_8)
                        .lines()
                        .toList();
        if (tail < 0) {
            parts.forEach(part -> linesOf.apply(part).forEach(out));
            return;
        }
        List<String> last = new ArrayList<>();
        for (int i = parts.size() - 1; i >= 0 && last.size() < tail; i--) {
            last.addAll(0, linesOf.apply(parts.get(i)));
        }
        last.stream().skip(Math.max(0, last.size() - tail)).forEach(out);
    }
}
