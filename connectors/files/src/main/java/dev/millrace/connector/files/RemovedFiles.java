package dev.millrace.connector.files;

import dev.millrace.connector.files.FileLedger.Known;
import dev.millrace.connector.files.landing.Checksums;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.LandingZone;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the files whose rows a stream has given, and could not give again: they are gone, or have got other content. */
record RemovedFiles(LandingZone landing, Checksums checksums, FileLedger ledger) {

    List<LandedFile> gone() {
        List<LandedFile> files = landing.list();
        var present = new HashMap<String, LandedFile>();
        files.forEach(file -> present.put(file.path(), file));
        // The stream has not seen a rename that came after its last run.
        var renamed = new HashMap<String, LandedFile>();
        new RenameDetector(ledger, landing.root(), checksums, files, known -> false)
                .origins(files.stream()
                        .filter(file -> ledger.find(file.path())
                                .filter(known -> known.isCurrent(file))
                                .isEmpty())
                        .toList())
                .forEach((path, known) -> renamed.put(known.file().path(), present.get(path)));
        return ledger.all().stream()
                .filter(known -> known.hasReplacedRows()
                        || (known.readAt() != null
                                && !holds(renamed.get(known.file().path()), known)
                                && places(known.file().path(), present).noneMatch(file -> holds(file, known))))
                .map(Known::file)
                .toList();
    }

    /** The file at this path, and at its like in the present folder if that has moved. */
    private Stream<LandedFile> places(String path, Map<String, LandedFile> present) {
        Stream<String> moved = ledger.roots().stream()
                .filter(path::startsWith)
                .map(root -> landing.root() + path.substring(root.length()));
        return Stream.concat(Stream.of(path), moved).distinct().flatMap(place -> Stream.ofNullable(present.get(place)));
    }

    private boolean holds(@Nullable LandedFile file, Known known) {
        LandedFile before = known.file();
        if (file == null) {
            return false;
        } else if (before.size() == file.size() && before.path().equals(file.path())) {
            return known.isCurrent(file) || checksums.isSame(before, file);
        }
        return before.checksum() == null ? before.size() == file.size() : checksums.startsWith(file, before);
    }
}
