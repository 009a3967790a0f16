package dev.millrace.runner.files;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.FileLedger.Known;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.landing.SourceCleaner;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Tells new files from those that were read, touched, moved or changed. */
record Arrivals(FileInput input, FileLedger ledger, Consumer<Problem> notes) {

    /** The files that the ledger lacks in this version. It reads none of them. */
    List<LandedFile> unknown(List<LandedFile> listed) {
        return listed.stream()
                .filter(file -> ledger.find(file.path())
                        .filter(known -> known.file().sameStamp(file))
                        .isEmpty())
                .toList();
    }

    /** Cleans away the files whose rows are committed and whose time is up. */
    void clean(List<LandedFile> listed) {
        SourceCleaner cleaner = input.cleaner().orElse(null);
        if (cleaner == null) {
            return;
        }
        var failures = new ArrayList<Problem>();
        for (LandedFile file : listed) {
            ledger.find(file.path())
                    .filter(known -> known.file().sameStamp(file))
                    .map(Known::readAt)
                    .flatMap(readAt -> cleaner.clean(file, Instant.ofEpochMilli(readAt)))
                    .ifPresent(failures::add);
        }
        failures.stream().findFirst().ifPresent(notes);
    }

    FileLedger.Entry sort(List<LandedFile> unknown) {
        var read = new ArrayList<Known>();
        var noted = new ArrayList<Known>();
        var changed = new ArrayList<LandedFile>();
        long now = System.currentTimeMillis();
        for (LandedFile file : summed(unknown)) {
            Known before = ledger.find(file.path()).or(() -> beforeMove(file)).orElse(null);
            if (before != null && before.file().sameAs(file)) {
                noted.add(new Known(file, before.readAt()));
            } else if (before == null || input.options().flag("allowOverwrites", false)) {
                read.add(new Known(file, now));
            } else {
                noted.add(new Known(file, null));
                // A change to a file that includeExistingFiles left out is no reason to stop.
                if (before.readAt() != null || input.options().has("allowOverwrites")) {
                    changed.add(file);
                }
            }
        }
        if (!changed.isEmpty()) {
            report(changed);
        }
        return new FileLedger.Entry(List.of(input.landing().root()), read, noted);
    }

    /** With checksums, and without the files that have gone. */
    List<LandedFile> summed(List<LandedFile> files) {
        return files.stream()
                .flatMap(file -> input.landing().summed(file).stream())
                .toList();
    }

    /** The same file under a folder that the stream used to read: a landing folder can move without being read twice. */
    private Optional<Known> beforeMove(LandedFile file) {
        String relative = file.path().substring(input.landing().root().length());
        return ledger.roots().stream()
                .flatMap(root -> ledger.find(root + relative).stream())
                .filter(known -> known.file().sameAs(file))
                .findFirst();
    }

    private void report(List<LandedFile> changed) {
        String message = "The file %s has changed since it was read%s."
                .formatted(
                        changed.get(0).display(),
                        changed.size() == 1 ? "" : ", as have " + (changed.size() - 1) + " more");
        if (input.options().has("allowOverwrites")) {
            notes.accept(
                    new Problem(Reason.Ignored, message, "It is not read again, as allowOverwrites is false.", null));
            return;
        }
        throw new ProblemException(
                Reason.FileChanged,
                message,
                "Set allowOverwrites to true to read changed files again in whole, or to false to pass over changes."
                        + " Or restore or remove the file, or run a full refresh of this table.");
    }
}
