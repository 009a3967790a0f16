package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The script's care of its class-data archive, in a distribution of one jar whose JVM only says its version. */
class LauncherTest {
    private static final String ARCHIVING = "Archiving classes";

    @TempDir
    Path folder;

    private Path home;
    private Path cache;

    @BeforeEach
    void install() throws Exception {
        home = folder.resolve("home");
        cache = folder.resolve("the cache");
        copy(Path.of("../cli/bin/millrace"), "bin/millrace");
        copy(Path.of("../runner-image/classes.sh"), "libexec/classes.sh");
        copy(Path.of("../runner-image/jvm.options"), "conf/jvm.options");
        copy(
                Path.of(CommandLine.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                "lib/picocli.jar");
        Files.writeString(home.resolve("conf/classes.list"), "java/lang/Object\npicocli/CommandLine\nnot/There\n");
    }

    @Test
    void anArchiveIsMadeOnceForEachPlaceAndTheOldestGo() throws Exception {
        assertThat(launch("", "run", "--help")).doesNotContain(ARCHIVING);
        assertThat(cache).doesNotExist();

        assertThat(launch("", "run")).contains(ARCHIVING);
        Path first = archives().get(0);
        assertThat(launch("-Xshare:on -Xlog:cds=info:stderr", "run"))
                .doesNotContain(ARCHIVING)
                .contains("Opened archive " + first);

        for (int age = 1; age <= 3; age++) {
            Path old = Files.createFile(first.resolveSibling("old" + age + ".jsa"));
            Files.setLastModifiedTime(old, FileTime.fromMillis(1_000_000_000_000L / age));
        }
        home = Files.move(home, folder.resolve("new home"));
        assertThat(launch("-Xshare:on", "run")).contains(ARCHIVING);
        assertThat(archives()).hasSize(4).contains(first).doesNotContain(first.resolveSibling("old3.jsa"));
    }

    @Test
    void onlyACommandThatStartsSparkHereWaitsForAnArchive() throws Exception {
        for (String words : List.of(
                "-n run status",
                "init",
                "logs shop",
                "events shop",
                "graph --pipeline shop -o dot",
                "sql x --pipeline=shop")) {
            assertThat(launch("", words.split(" "))).as(words).doesNotContain(ARCHIVING);
        }
        assertThat(launch("", "graph", "--pipeline", "shop", "--columns", ".")).contains(ARCHIVING);
        for (String words : List.of("sql x", "events --tail 5", "events shop --storage lake", "-v run -o json .")) {
            assertThat(launch("-Xlog:cds=info:stderr", words.split(" ")))
                    .as(words)
                    .contains(cache.toString());
        }
    }

    @Test
    void aChangedJarGetsANewArchive() throws Exception {
        launch("", "run");
        Files.setLastModifiedTime(home.resolve("lib/picocli.jar"), FileTime.fromMillis(0));

        assertThat(launch("-Xshare:on", "run")).contains(ARCHIVING);
    }

    @Test
    void aDamagedArchiveIsPassedOver() throws Exception {
        launch("", "run");
        assertThat(launch("", "run")).contains("sharing");
        Path archive = archives().get(0);
        byte[] bytes = Files.readAllBytes(archive);
        bytes[bytes.length / 4] ^= 1;
        Files.delete(archive);
        Files.write(archive, bytes);

        assertThat(launch("", "run")).doesNotContain("sharing", "warning");
    }

    @Test
    void aCacheThatCannotBeWrittenIsNotMentioned() throws Exception {
        Files.createFile(cache);

        assertThat(launch("", "run")).doesNotContain(ARCHIVING, cache.toString());
    }

    /** What it wrote to standard error. It must succeed, and write nothing to standard output. */
    private String launch(String options, String... arguments) throws Exception {
        Path out = folder.resolve("out");
        Path err = folder.resolve("err");
        var launcher = new ProcessBuilder("sh", home.resolve("bin/millrace").toString())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile());
        launcher.command().addAll(List.of(arguments));
        launcher.environment().put("JAVA_HOME", System.getProperty("java.home"));
        launcher.environment().put("MILLRACE_CACHE", cache.toString());
        launcher.environment().put("MILLRACE_JAVA_OPTS", options + " -version");
        int code = launcher.start().waitFor();
        assertThat(code).as(Files.readString(err)).isZero();
        assertThat(out).isEmptyFile();
        return Files.readString(err);
    }

    private List<Path> archives() throws IOException {
        try (Stream<Path> files = Files.list(cache.resolve("classes"))) {
            return files.toList();
        }
    }

    private void copy(Path from, String to) throws IOException {
        Files.createDirectories(home.resolve(to).getParent());
        Files.copy(from, home.resolve(to));
    }
}
