package dev.millrace.runner.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.protocol.UpdateRequest;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where one attempt's log is stored: {@code logs/<start time>-<update id>-<attempt>/00001.log} and so on. Folders and
 * parts sort by time. Making a folder removes the oldest of those past the limit.
 */
final class LogFolder implements AttemptLog.Parts {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    record Limits(int folders, int parts) {
        static final Limits DEFAULT = new Limits(200, 400);
    }

    private final UpdateRequest request;
    private final Limits limits;
    private final String name;
    private @Nullable Storage storage;

    LogFolder(UpdateRequest request, Instant start, Limits limits) {
        this.request = request;
        this.limits = limits;
        this.name = TIME.format(start) + "-" + Storage.encode(request.id()) + "-" + request.attempt();
    }

    @Override
    public void write(int number, String text) throws IOException {
        if (storage == null) {
            storage = open();
        }
        storage.files().publish(part(storage, number), out -> out.write(text.getBytes(UTF_8)));
        // A continuous update writes for months. Its first part, which tells how it started, stays.
        if (number > limits.parts()) {
            storage.files().delete(part(storage, number - limits.parts() + 1));
        }
    }

    private Storage open() {
        var configuration = request.pipeline().spec().configurationWith(request.configuration());
        Storage opened = Storage.at(request.storage(), StorageSettings.hadoop(configuration));
        opened.checkFormat();
        List<Path> earlier = opened.files().list(logs(opened));
        earlier.subList(0, Math.max(0, earlier.size() + 1 - limits.folders())).forEach(opened.files()::delete);
        return opened;
    }

    private Path logs(Storage in) {
        return in.pipeline(request.pipeline().namespace(), request.pipeline().name())
                .logs();
    }

    private Path part(Storage in, int number) {
        return new Path(new Path(logs(in), name), String.format(Locale.ROOT, "%05d.log", number));
    }
}
