package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.ReadOptions;
import java.io.Closeable;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** The option badRecordsPath. A slice always writes to the same name, so a retry replaces its records. */
final class BadRecords implements Closeable {
    private final FileSlice slice;
    private final @Nullable JsonLinesFile out;

    BadRecords(ReadOptions options, FileSlice slice) {
        this.slice = slice;
        this.out = options.text("badRecordsPath")
                .map(folder -> new JsonLinesFile(
                        () -> new Path(
                                folder,
                                "bad_records/part-%s-%d.json"
                                        .formatted(slice.version(), slice.file().start())),
                        slice.hadoop(),
                        "Its bad records could not be written to " + folder,
                        "Check that badRecordsPath can be reached and written to."))
                .orElse(null);
    }

    /** False if bad records are not being set aside. */
    boolean take(ParsedRecord record, String fault) {
        if (out != null) {
            out.write(JsonNodeFactory.instance
                    .objectNode()
                    .put("path", LandedFile.display(slice.path()))
                    .put("record", record.text())
                    .put("reason", "In %s, %s.".formatted(record.place.get(), fault)));
        }
        return out != null;
    }

    @Override
    public void close() {
        if (out != null) {
            out.close();
        }
    }
}
