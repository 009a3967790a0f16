package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * A pipeline under released/, with an archive for each release that has run it. An archive has the sources, the landing files and
 * the storage, and is never edited. {@code -Dreleased.write=VERSION} adds those that a version lacks.
 */
record ReleasedStorage(String pipeline) {
    private static final FileTime LANDED = FileTime.from(Instant.parse("2026-01-01T00:00:00Z"));

    List<Path> archives() throws IOException {
        try (Stream<Path> files = Files.list(folder())) {
            return files.filter(file -> file.toString().endsWith(".tar.gz"))
                    .sorted()
                    .toList();
        }
    }

    void addRelease(ThrowingConsumer<Workspace> firstUpdates) throws Throwable {
        String version = System.getProperty("released.write");
        Path archive = folder().resolve(version + ".tar.gz");
        if (version == null || Files.exists(archive)) {
            return;
        }
        // The event log keeps the folder's name.
        Path temp = Files.createDirectory(Path.of("/tmp/millrace-release"));
        try {
            FileUtils.copyDirectoryToDirectory(folder().resolve("src").toFile(), temp.toFile());
            firstUpdates.accept(new Workspace(temp));
            FileUtils.deleteDirectory(
                    temp.resolve("store/pipelines/default/shop/lease").toFile());
            tar("--owner=0", "--group=0", "--numeric-owner", "-czf", archive.toString(), "-C", temp.toString(), ".");
        } finally {
            FileUtils.deleteDirectory(temp.toFile());
        }
    }

    static Workspace unpack(Path archive, Path folder) throws IOException {
        tar("-xzf", archive.toString(), "-C", folder.toString());
        return new Workspace(folder);
    }

    /** With a time in whole seconds, since an archive keeps no more. */
    static void land(Workspace workspace, String name, String text) throws IOException {
        workspace.write("landing/" + name, text);
        Files.setLastModifiedTime(workspace.folder().resolve("landing").resolve(name), LANDED);
    }

    /** A stream knows its files by their address, which a mount keeps the same wherever the archive is unpacked. */
    static List<JsonNode> update(Workspace workspace, String... flags) throws IOException {
        String[] mount = {
            "--set=spark.hadoop.fs.viewfs.impl.disable.cache=true",
            "--set=spark.hadoop.fs.viewfs.mounttable.shop.link./landing="
                    + workspace.folder().resolve("landing").toUri()
        };
        return workspace
                .succeeds(ObjectArrays.concat(mount, flags, String.class))
                .json()
                .get("flows")
                .valueStream()
                .toList();
    }

    static void assertNothingIsRepeated(List<JsonNode> flows) {
        assertThat(flows).isNotEmpty().allSatisfy(flow -> {
            assertThat(flow.path("outputRows").asLong()).as(flow.toString()).isZero();
            assertThat(flow.has("recomputeReason")).as(flow.toString()).isFalse();
        });
    }

    private Path folder() {
        return Path.of("src/test/resources/released", pipeline);
    }

    private static void tar(String... arguments) throws IOException {
        assertThat(new ProcessBuilder(ObjectArrays.concat("tar", arguments))
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start()
                        .onExit()
                        .join()
                        .exitValue())
                .isZero();
    }
}
