package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A file that a task writes on the side. It is made with its first line. */
final class JsonLinesFile implements Closeable {
    private final Supplier<Path> path;
    private final Configuration hadoop;
    private final String failure;
    private final String remedy;
    private @Nullable Writer out;

    JsonLinesFile(Supplier<Path> path, Configuration hadoop, String failure, String remedy) {
        this.path = path;
        this.hadoop = hadoop;
        this.failure = failure;
        this.remedy = remedy;
    }

    void write(JsonNode line) {
        try {
            if (out == null) {
                Path file = path.get();
                out = new BufferedWriter(
                        new OutputStreamWriter(file.getFileSystem(hadoop).create(file), StandardCharsets.UTF_8));
            }
            out.write(line + "\n");
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    @Override
    public void close() {
        try (Writer closing = out) {
            out = null;
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private ProblemException unwritable(IOException e) {
        return new ProblemException(Reason.StorageUnavailable, "%s (%s).".formatted(failure, e.getMessage()), remedy);
    }
}
