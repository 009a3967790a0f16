package dev.millrace.connector.files;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.millrace.connector.files.internal.RescueTarget.Part;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;

/** Joins the parts of one file. A query may scan it several times, each time for other columns or rows. */
final class RescuedPartMerger {
    private final RescuedFolder folder;
    private final Collection<List<Part>> slices;
    private long rows;

    RescuedPartMerger(RescuedFolder folder, List<Part> reported) {
        this.folder = folder;
        this.slices = scans(reported).stream()
                .flatMap(Collection::stream)
                .collect(Collectors.groupingBy(Part::start, TreeMap::new, Collectors.toList()))
                .values();
    }

    /** Writes each copy once. */
    void writeTo(OutputStream out) throws IOException {
        rows = 0;
        for (List<Part> slice : slices) {
            if (slice.size() == 1) {
                folder.transfer(slice.get(0), out);
                rows += slice.get(0).rows();
            } else {
                merge(slice, out);
            }
        }
    }

    private void merge(List<Part> slice, OutputStream out) throws IOException {
        Set<HashCode> earlier = new HashSet<>();
        for (Part part : slice) {
            Set<HashCode> own = new HashSet<>();
            folder.read(part, copy -> {
                String place = copy.path("place").asText();
                HashCode values = hash(place + copy.path("rescued"));
                // A reader that skips rows has no number for them.
                HashCode row = place.chars().anyMatch(Character::isDigit) ? hash("row " + place) : values;
                if (!earlier.contains(values)) {
                    RescuedFolder.write(copy, out);
                }
                rows += earlier.contains(row) ? 0 : 1;
                own.addAll(List.of(values, row));
            });
            earlier.addAll(own);
        }
    }

    /** The number of the file's rows that have a copy, once those are written. */
    long rows() {
        return rows;
    }

    /** Scans that split the file differently do not agree on places. Of those that use the same columns, one is then taken. */
    private static Collection<Collection<Part>> scans(List<Part> reported) {
        Map<String, Map<Long, Part>> scans = new TreeMap<>();
        for (Part part : reported) {
            scans.computeIfAbsent(part.scan(), any -> new TreeMap<>())
                    .merge(part.start(), part, BinaryOperator.maxBy(Comparator.comparingLong(Part::rows)));
        }
        boolean alike = reported.stream().allMatch(one -> reported.stream().allMatch(one::isSplitLike));
        return scans.values().stream()
                .map(Map::values)
                .collect(Collectors.toMap(
                        scan -> alike
                                ? scan.iterator().next().scan()
                                : scan.iterator().next().columns(),
                        scan -> scan,
                        BinaryOperator.maxBy(Comparator.comparingLong(RescuedPartMerger::total))))
                .values();
    }

    private static long total(Collection<Part> scan) {
        return scan.stream().mapToLong(Part::rows).sum();
    }

    private static HashCode hash(String text) {
        return Hashing.murmur3_128().hashUnencodedChars(text);
    }
}
