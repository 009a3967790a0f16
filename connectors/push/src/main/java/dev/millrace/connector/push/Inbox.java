package dev.millrace.connector.push;

import com.google.common.collect.Maps;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where one table's pushed rows are between their 200 and their commit. Endpoints add segments, and the driver takes them.
 *
 * <p>A segment is a stored format: a {@link Header} on its first line, then the rows of each request as JSON Lines. Its
 * name starts with the time, so that one producer's requests are taken in order.
 */
public record Inbox(StateFiles files, Path folder) {
    private static final int FORMAT = 1;
    private static final String ENDING = ".rows";

    /**
     * One request's rows.
     *
     * @param key the same for a request and its repeats
     * @param digest of its rows, which tells a repeat from another request with that key
     */
    public record Request(UUID key, long digest, ByteArrayOutputStream lines) {}

    /**
     * Where a request's rows are in its segment.
     *
     * @param digest null if an endpoint of a release without digests stored it
     */
    record Stored(UUID key, @Nullable Long digest, long start, long length) {
        /** What it is remembered by: the key's first half, and its second mixed with the digest. */
        UUID id() {
            return digest == null
                    ? key
                    : new UUID(key.getMostSignificantBits(), key.getLeastSignificantBits() ^ digest);
        }
    }

    private record Header(int formatVersion, List<Entry> requests) {}

    private record Entry(UUID key, @Nullable Long digest, long bytes) {}

    void add(List<Request> requests) {
        Header header = new Header(
                FORMAT,
                requests.stream()
                        .map(request -> new Entry(
                                request.key(), request.digest(), request.lines().size()))
                        .toList());
        files.publish(segment("%013d-%s%s".formatted(System.currentTimeMillis(), UUID.randomUUID(), ENDING)), out -> {
            out.write(Json.MAPPER.writeValueAsBytes(header));
            out.write('\n');
            for (Request request : requests) {
                request.lines().writeTo(out);
            }
        });
    }

    /** The size of each segment by name, oldest first. */
    NavigableMap<String, Long> segments() {
        return new TreeMap<>(Maps.filterKeys(files.sizes(folder), name -> name.endsWith(ENDING)));
    }

    List<Stored> requests(String segment) {
        byte[] line = files.firstLine(segment(segment));
        List<Stored> requests = new ArrayList<>();
        long start = line.length;
        for (Entry entry : header(segment, line).requests()) {
            requests.add(new Stored(entry.key(), entry.digest(), start, entry.bytes()));
            start += entry.bytes();
        }
        return requests;
    }

    void delete(List<String> segments) {
        segments.parallelStream().forEach(name -> files.delete(segment(name)));
    }

    Path segment(String name) {
        return new Path(folder, name);
    }

    private Header header(String segment, byte[] line) {
        try {
            Header header = Json.MAPPER.readValue(line, Header.class);
            if (header.formatVersion() > FORMAT) {
                throw new ProblemException(
                        Reason.StorageFormatTooNew,
                        "A later release of Millrace wrote " + segment(segment) + ".",
                        "Use that release for the driver too.");
            }
            return header;
        } catch (IOException e) {
            throw new ProblemException(
                    Reason.UnreadableFile,
                    "The pushed rows in " + segment(segment) + " are damaged.",
                    "Restore the file from a backup, or move it away and send its rows again.");
        }
    }
}
