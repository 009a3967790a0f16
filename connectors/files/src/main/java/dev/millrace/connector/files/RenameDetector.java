package dev.millrace.connector.files;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Maps;
import dev.millrace.connector.files.FileLedger.Known;
import dev.millrace.connector.files.landing.Checksums;
import dev.millrace.connector.files.landing.Inodes;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.TemporaryNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the known files that have left their paths and turned up under others. Equal content alone is no sign of that, since
 * a source may well send the same rows twice, and neither is an inode alone, which a disk gives out again.
 *
 * @param root the folder that is read
 * @param cleaned whether the stream itself may have taken a file away
 */
record RenameDetector(
        FileLedger ledger, String root, Checksums checksums, List<LandedFile> listed, Predicate<Known> cleaned) {
    private static final Pattern ROTATED = Pattern.compile("(.+)[.-]\\d[\\d-]*");

    private record Stamp(long size, long modified) {}

    /** A log may be rotated by a copy under this path and a number, after which it is emptied. */
    private record Log(String path) {}

    /** By the path of each of these files that was renamed, what it was before. */
    Map<String, Known> origins(List<LandedFile> files) {
        var byKey = ArrayListMultimap.<Object, LandedFile>create();
        for (LandedFile file : files) {
            matchKeys(file, Optional.of(file.path())).forEach(key -> byKey.put(key, file));
            log(file).ifPresent(log -> byKey.put(log, file));
        }
        Supplier<Map<String, LandedFile>> present = Suppliers.memoize(() -> Maps.uniqueIndex(listed, LandedFile::path));
        var origins = new HashMap<String, Known>();
        for (Known known : files.isEmpty() ? List.<Known>of() : ledger.all()) {
            LandedFile before = known.file();
            Stream.concat(matchKeys(before, TemporaryNames.finished(before.path())), Stream.of(new Log(before.path())))
                    .filter(byKey::containsKey)
                    .filter(key ->
                            before.path().startsWith(root) && !cleaned.test(known) && hasLeft(before, present.get()))
                    .flatMap(key -> byKey.get(key).stream())
                    .filter(file -> !file.path().equals(before.path()) && !origins.containsKey(file.path()))
                    .filter(file -> became(before, file, present.get().containsKey(before.path())))
                    .findFirst()
                    .ifPresent(file -> origins.put(file.path(), known));
        }
        return origins;
    }

    private static Stream<Object> matchKeys(LandedFile file, Optional<String> finishedPath) {
        return Stream.<Object>of(new Stamp(file.size(), file.modified()), file.inode(), finishedPath.orElse(null))
                .filter(Objects::nonNull);
    }

    private static Optional<Log> log(LandedFile copy) {
        return Optional.of(ROTATED.matcher(copy.path()))
                .filter(Matcher::matches)
                .map(name -> new Log(name.group(1)));
    }

    private static boolean hasLeft(LandedFile before, Map<String, LandedFile> present) {
        LandedFile now = present.get(before.path());
        return now == null
                || now.size() < before.size()
                || (before.inode() != null && !before.inode().equals(now.inode()) && !before.sameStamp(now));
    }

    /** An upload has got its name, a file was only renamed, or a log was written to and then renamed or rotated. */
    private boolean became(LandedFile before, LandedFile file, boolean replaced) {
        if (TemporaryNames.finished(before.path()).equals(Optional.of(file.path()))) {
            return ledger.find(file.path()).isEmpty();
        } else if (before.size() == file.size()) {
            return (before.modified() == file.modified()
                            || log(file).equals(Optional.of(new Log(before.path())))
                            || Inodes.isSame(before, file).orElse(false))
                    && checksums.isSame(before, file);
        }
        return (replaced
                        || file.path().startsWith(before.path())
                        || Inodes.isSame(before, file).orElse(true))
                && checksums.startsWith(file, before);
    }
}
