package dev.millrace.connector.files;

import dev.millrace.connector.files.FileLedger.Known;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.landing.PartialFiles;
import dev.millrace.connector.files.landing.SourceCleaner;
import dev.millrace.connector.files.options.DataFormat;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells new files from those that were read, touched, moved, renamed, added to or changed. */
record FileChanges(FileInput input, FileLedger ledger, Consumer<Problem> notes) {
    private static final String OVERWRITES = "allowOverwrites";
    private static final Set<DataFormat> APPENDABLE =
            Set.of(DataFormat.CSV, DataFormat.JSON, DataFormat.TEXT, DataFormat.AVRO);

    private enum Change {
        NEW,
        NONE,
        GROWN,
        /** It has grown from the middle of a record. */
        COMPLETED,
        REPLACED
    }

    /** The files that the ledger lacks in this version. It reads none of them. */
    List<LandedFile> unknown(List<LandedFile> listed) {
        return listed.stream().filter(file -> current(file).isEmpty()).toList();
    }

    /** Those of these files that are still being written. */
    List<LandedFile> unfinished(List<LandedFile> files, long listedAt) {
        return List.copyOf(input.partialFiles()
                .among(
                        files,
                        listedAt,
                        false,
                        file -> ledger.find(file.path())
                                .map(Known::file)
                                .filter(before -> before.size() < file.size() && input.endsWell(file, before.size()))
                                .isPresent())
                .keySet());
    }

    /** Cleans away the files whose rows are committed and whose time is up. */
    void clean(List<LandedFile> listed) {
        SourceCleaner cleaner = input.cleaner().orElse(null);
        if (cleaner == null) {
            return;
        }
        var failures = new ArrayList<Problem>();
        for (LandedFile file : listed) {
            current(file)
                    .map(Known::readAt)
                    .flatMap(readAt -> cleaner.clean(file, Instant.ofEpochMilli(readAt)))
                    .ifPresent(failures::add);
        }
        failures.stream().findFirst().ifPresent(notes);
    }

    /** @param listed all files, of which the unknown ones are some */
    FileLedger.Entry sort(List<LandedFile> unknown, List<LandedFile> listed) {
        List<LandedFile> files = input.checksums().summed(unknown);
        Map<String, Known> origins = new RenameDetector(
                        ledger, input.landing().root(), input.checksums(), listed, this::mayBeCleaned)
                .origins(files.stream().filter(file -> !isTouched(file)).toList());
        Set<String> renamed =
                origins.values().stream().map(known -> known.file().path()).collect(Collectors.toSet());
        var read = new ArrayList<Known>();
        var noted = new ArrayList<Known>();
        var changed = new EnumMap<Change, List<LandedFile>>(Change.class);
        var passedOver = new ArrayList<LandedFile>();
        long now = System.currentTimeMillis();
        for (LandedFile file : files) {
            Known before = Optional.ofNullable(origins.get(file.path()))
                    .or(() -> ledger.find(file.path()).filter(own -> !renamed.contains(file.path())))
                    .or(() -> beforeMove(file))
                    .orElse(null);
            Change change = change(before, file);
            Boolean replaced = replacesRows(file, before, change, renamed) ? true : null;
            if (before != null && change == Change.NONE) {
                noted.add(new Known(file, before.readAt(), null, replaced));
            } else if (before == null || input.options().flag(OVERWRITES, false)) {
                read.add(new Known(file, now, null, replaced));
            } else {
                if (change == Change.REPLACED) {
                    noted.add(new Known(file, null, null, replaced));
                } else {
                    read.add(new Known(file, now, before.file().size(), replaced));
                }
                if (before.readAt() != null || input.options().has(OVERWRITES)) {
                    changed.computeIfAbsent(change, any -> new ArrayList<>()).add(file);
                } else if (change == Change.REPLACED) {
                    passedOver.add(file);
                }
            }
        }
        reportReplaced(changed.getOrDefault(Change.REPLACED, List.of()));
        reportCompleted(changed.getOrDefault(Change.COMPLETED, List.of()));
        reportPassedOver(passedOver);
        reportRenamed(origins);
        return new FileLedger.Entry(List.of(input.landing().root()), read, noted, List.copyOf(renamed));
    }

    /** Whether content that gave rows has been written over, now or earlier, or another file has been moved onto it. */
    private boolean replacesRows(LandedFile file, @Nullable Known before, Change change, Set<String> renamed) {
        return (before != null && (before.hasReplacedRows() || (change == Change.REPLACED && before.readAt() != null)))
                || ledger.find(file.path())
                        .filter(own -> !own.equals(before) && !renamed.contains(file.path()))
                        .filter(own -> own.hasReplacedRows()
                                || (own.readAt() != null && !input.checksums().startsWith(file, own.file())))
                        .isPresent();
    }

    private Optional<Known> current(LandedFile file) {
        return ledger.find(file.path()).filter(known -> known.isCurrent(file));
    }

    private boolean isTouched(LandedFile file) {
        return ledger.find(file.path())
                .filter(known -> input.checksums().isSame(known.file(), file))
                .isPresent();
    }

    private boolean mayBeCleaned(Known known) {
        Long readAt = known.readAt();
        return readAt != null
                && input.cleaner()
                        .filter(cleaner -> cleaner.isDue(Instant.ofEpochMilli(readAt)))
                        .isPresent();
    }

    private Change change(@Nullable Known known, LandedFile file) {
        if (known == null) {
            return Change.NEW;
        }
        LandedFile before = known.file();
        if (input.checksums().isSame(before, file)) {
            return Change.NONE;
        } else if (before.size() == file.size()) {
            // A copy in another folder has another stamp, so there the checksum alone must do.
            return !before.path().equals(file.path()) && input.checksums().startsWith(file, before)
                    ? Change.NONE
                    : Change.REPLACED;
        } else if (!APPENDABLE.contains(input.options().format())
                || input.options().flag("wholeText", false)
                || !input.checksums().startsWith(file, before)) {
            return Change.REPLACED;
        }
        return input.wasWhole(file, before.size()) ? Change.GROWN : Change.COMPLETED;
    }

    /**
     * The same file under a folder that the stream used to read: a landing folder can move without being read twice. One of
     * the same name and size that has no checksum to be told by is taken to have changed.
     */
    private Optional<Known> beforeMove(LandedFile file) {
        String relative = file.path().substring(input.landing().root().length());
        return ledger.roots().stream()
                .filter(root -> !root.equals(input.landing().root()))
                .flatMap(root -> ledger.find(root + relative).stream())
                .filter(known -> known.file().checksum() == null
                        ? known.file().size() == file.size()
                        : input.checksums().startsWith(file, known.file()))
                .max(Comparator.comparingLong(known -> known.file().size()));
    }

    private void reportReplaced(List<LandedFile> files) {
        report(
                files,
                "The file %s has changed since it was read%s.",
                "It is not read again, as allowOverwrites is false.",
                "Set allowOverwrites to true to read changed files again in whole, or to false to pass over changes."
                        + " Or restore or remove the file, or run a full refresh of this table.");
    }

    private void reportCompleted(List<LandedFile> files) {
        report(
                files,
                "The file %s has changed since it was read%s: its last line was incomplete, so the last row that it gave is wrong.",
                "The whole line and what follows it are read, as allowOverwrites is false. Delete the wrong row with a statement.",
                "Run a full refresh of this table. Or delete that row with a statement and set allowOverwrites to false,"
                        + " which reads on from that line. A writer avoids this by renaming each file when it is done.");
    }

    private void report(List<LandedFile> files, String what, String ifAllowed, String remedy) {
        if (files.isEmpty()) {
            return;
        }
        String message = what.formatted(files.get(0).display(), PartialFiles.others(files, "as have"));
        if (!input.options().has(OVERWRITES)) {
            throw new ProblemException(Reason.FileChanged, message, remedy);
        }
        notes.accept(new Problem(Reason.Ignored, message, ifAllowed, null));
    }

    /** A change to a file that the stream's start left out is no reason to stop. */
    private void reportPassedOver(List<LandedFile> files) {
        if (!files.isEmpty()) {
            notes.accept(new Problem(
                    Reason.Ignored,
                    "The file %s has changed since it was passed over%s."
                            .formatted(files.get(0).display(), PartialFiles.others(files, "as have")),
                    "It is not read. To have it read, copy it to a new name.",
                    null));
        }
    }

    private void reportRenamed(Map<String, Known> origins) {
        origins.entrySet().stream()
                .min(Map.Entry.comparingByKey())
                .ifPresent(first -> notes.accept(new Problem(
                        Reason.Ignored,
                        "The file %s is %s under a new name."
                                .formatted(
                                        LandedFile.display(first.getKey()),
                                        first.getValue().file().display()),
                        "Its rows are not read again.",
                        null)));
    }
}
