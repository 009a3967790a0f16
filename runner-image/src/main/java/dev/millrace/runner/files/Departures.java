package dev.millrace.runner.files;

import dev.millrace.runner.files.FileLedger.Known;
import dev.millrace.runner.files.landing.Checksums;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.landing.Landing;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the files whose rows a stream has given, and could not give again. */
record Departures(Landing landing, Checksums checksums, FileLedger ledger) {

    List<LandedFile> gone() {
        List<LandedFile> files = landing.list();
        Set<String> listed = files.stream().map(LandedFile::path).collect(Collectors.toSet());
        // The stream has not seen a rename that came after its last run.
        Set<String> renamed = new Renames(ledger, landing.root(), checksums, files, known -> false)
                        .origins(files.stream()
                                .filter(file -> ledger.find(file.path()).isEmpty())
                                .toList())
                        .values()
                        .stream()
                        .map(known -> known.file().path())
                        .collect(Collectors.toSet());
        return ledger.all().stream()
                .filter(known -> known.readAt() != null)
                .map(Known::file)
                .filter(file -> !listed.contains(file.path()) && !renamed.contains(file.path()))
                .filter(file -> ledger.roots().stream()
                        .filter(file.path()::startsWith)
                        .noneMatch(root ->
                                listed.contains(landing.root() + file.path().substring(root.length()))))
                .toList();
    }
}
