package dev.millrace.connector.files;

import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.storage.StateFiles;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** The files that Spark's own reader has taken, as it lists them in a stream's checkpoint. It keeps nothing of their content. */
record SparkFileLog(StateFiles files, Path checkpoint) {
    List<Path> gone() {
        return files.list(new Path(checkpoint, "sources")).stream()
                .flatMap(source -> files.list(source).stream())
                .filter(batch -> batch.getName().matches("\\d+(\\.compact)?"))
                .flatMap(batch -> files.content(batch).stream())
                .flatMap(bytes -> new String(bytes, StandardCharsets.UTF_8).lines())
                .filter(line -> line.startsWith("{\"path\":\""))
                .flatMap(line -> DeltaLogFiles.actions(line.getBytes(StandardCharsets.UTF_8)).stream())
                .map(entry -> new Path(URI.create(entry.path("path").asText())))
                .distinct()
                .filter(file -> !files.exists(file))
                .toList();
    }
}
