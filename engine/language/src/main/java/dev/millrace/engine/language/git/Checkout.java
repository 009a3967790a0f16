package dev.millrace.engine.language.git;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.dircache.DirCache;
import org.eclipse.jgit.lib.FileMode;
import org.eclipse.jgit.revwalk.RevCommit;
import org.jspecify.annotations.Nullable;

/**
 * The files of one commit on disk. Whoever can push to the repository must not be able to make the driver read, and
 * quote in an error, a file outside it.
 *
 * @param origin the repository and the commit, for messages
 */
record Checkout(Path folder, String origin) {
    void write(Git git, RevCommit commit, @Nullable String path) throws GitAPIException, IOException {
        git.checkout().setName(commit.name()).call();
        Path wanted = named(path);
        DirCache index = git.getRepository().readDirCache();
        for (int i = 0; i < index.getEntryCount(); i++) {
            String name = index.getEntry(i).getPathString();
            // Its code would be missing without a word, and its datasets would look removed.
            if (index.getEntry(i).getFileMode() == FileMode.GITLINK
                    && (named(name).startsWith(wanted) || wanted.startsWith(named(name)))) {
                throw new ProblemException(
                        Reason.Unsupported,
                        "%s in %s is a submodule, which is not fetched.".formatted(name, origin),
                        "Give its repository as a source of its own, and set path to a folder without it.");
            }
        }
    }

    /** The folder or file of that name, once it is certain that no link in it leads out. */
    Path find(@Nullable String path) throws IOException {
        Path wanted = named(path);
        if (!Files.exists(wanted, LinkOption.NOFOLLOW_LINKS)) {
            throw new ProblemException(
                    Reason.SourceNotFound,
                    "There is no %s in %s.".formatted(path, origin),
                    "Give the path from the top of the repository.");
        }
        Path top = folder.toRealPath();
        try (Stream<Path> files = Files.walk(wanted, FileVisitOption.FOLLOW_LINKS)) {
            for (Iterator<Path> each = files.iterator(); each.hasNext(); ) {
                Path file = each.next();
                if (!Files.exists(file) || !file.toRealPath().startsWith(top)) {
                    throw leaves(
                            folder.toAbsolutePath().normalize().relativize(file).toString());
                }
            }
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof FileSystemLoopException) {
                throw new ProblemException(
                        Reason.InvalidDefinition,
                        "A link in %s leads to a folder that holds it.".formatted(origin),
                        "Remove the link, or set path to a folder without it.");
            }
            throw e;
        }
        return wanted;
    }

    private Path named(@Nullable String path) {
        Path top = folder.toAbsolutePath().normalize();
        Path named =
                Path.of(top.toString(), Objects.requireNonNullElse(path, "")).normalize();
        if (!named.startsWith(top)) {
            throw leaves(String.valueOf(path));
        }
        return named;
    }

    private ProblemException leaves(String path) {
        return new ProblemException(
                Reason.InvalidDefinition,
                "%s does not lead to a file inside %s.".formatted(path, origin),
                "Keep the path, and every link under it, within the repository.");
    }
}
