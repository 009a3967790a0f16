package dev.millrace.connector.files;

import dev.millrace.connector.api.FlowHistory;
import dev.millrace.connector.api.FlowStorage;
import dev.millrace.connector.files.internal.FileFrames;
import dev.millrace.connector.files.landing.Checksums;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.connector.files.options.PlainReader;
import dev.millrace.engine.spark.SparkSettings;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Finds the files that a flow has read, and that a full refresh would not find as they were. */
record LostFiles(FlowHistory history) {
    private static final Pattern BRACKETED = Pattern.compile("(?s)([\\w.-]+)\\[(.*)]");

    /** Notes the files that a batch query, which runs once, is about to read. */
    static void recordTaken(Dataset<Row> rows, FlowStorage flow) {
        List<LandedFile> files =
                new Checksums(SparkSettings.hadoop(rows.sparkSession())).summed(FileFrames.filesOf(rows));
        if (!files.isEmpty()) {
            flow.fence().run();
            flow.files().write(takenFile(flow), files);
        }
    }

    private static Path takenFile(FlowStorage flow) {
        return new Path(flow.state(), "taken.json");
    }

    /** Flows may have been renamed, rearranged or removed, so a file is there if any of the table's reads finds it, or a former one. */
    Optional<String> describe() {
        FlowStorage flow = history.flow();
        List<FileRead> reads = Stream.concat(
                        history.sources().stream()
                                .flatMap(source ->
                                        source instanceof FileSource files ? Stream.of(files.read()) : Stream.empty()),
                        history.former().stream().flatMap(identity -> formerRead(identity).stream()))
                .toList();
        List<String> gone = new ArrayList<>();
        for (Path state : flow.files().list(flow.sources())) {
            reads.stream()
                    .map(read -> FileInputs.gone(
                            history.spark(), read, state, flow.checkpoint().folder(), history.written()))
                    .reduce((one, other) ->
                            one.stream().filter(Set.copyOf(other)::contains).toList())
                    .ifPresent(gone::addAll);
        }
        if (history.read().stream()
                .anyMatch(identity -> pathOfPlainReader(identity).isPresent())) {
            new SparkFileLog(flow.files(), flow.checkpoint().folder())
                    .gone()
                    .forEach(file -> gone.add(LandedFile.display(file.toString())));
        }
        flow.files().read(takenFile(flow), LandedFile[].class).map(List::of).orElse(List.of()).parallelStream()
                .filter(file -> !isThere(file))
                .map(LandedFile::display)
                .distinct()
                .forEachOrdered(gone::add);
        return gone.stream()
                .findFirst()
                .map(first -> gone.size() == 1
                        ? "the file %s, which it has read, is gone or was replaced".formatted(first)
                        : "%d files that it has read are gone or were replaced, such as %s"
                                .formatted(gone.size(), first));
    }

    /** A file that has only grown still has its rows. */
    private boolean isThere(LandedFile taken) {
        Configuration hadoop = SparkSettings.hadoop(history.spark());
        Path path = new Path(taken.path());
        try {
            long size = path.getFileSystem(hadoop).getFileStatus(path).getLen();
            return new Checksums(hadoop).startsWith(new LandedFile(taken.path(), size, 0, null), taken);
        } catch (FileNotFoundException e) {
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The options are not known, so it finds each file that the flow can have found there. */
    private static Optional<FileRead> formerRead(String identity) {
        return (BRACKETED.matcher(identity).matches() ? pathOfPlainReader(identity) : Optional.of(identity))
                .map(path -> new FileRead(
                        path,
                        Map.of("format", "binaryFile", "useStrictGlobber", "false"),
                        FileRead.Spelling.READ_FILES,
                        true));
    }

    /** A read by one of PySpark's readers of files is named as in json[/in]. */
    static Optional<String> pathOfPlainReader(String identity) {
        Matcher parts = BRACKETED.matcher(identity);
        return parts.matches() ? PlainReader.formatOf(parts.group(1)).map(format -> parts.group(2)) : Optional.empty();
    }
}
