package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Continuous runs in JVMs of their own, each ended by SIGKILL while it is at work. */
final class Kills {
    private Kills() {}

    /** Each run is killed once the table has grown twice, and a seeded moment later. The feed is called ten times a second. */
    static void whileFeeding(Workspace workspace, String table, int kills, Callable<?> feed, String... flags)
            throws Exception {
        Path log = workspace
                .folder()
                .resolve("store/tables/main/default")
                .resolve(table)
                .resolve("_delta_log");
        Path output = workspace.folder().resolve("output");
        Random random = new Random(1);
        List<String> arguments = new ArrayList<>(List.of("run", "src", "--storage=store", "--continuous"));
        arguments.addAll(List.of(flags));
        for (int kill = 0; kill < kills; kill++) {
            long before = Math.max(1, commits(log));
            Process driver = workspace
                    .inOwnJvm(arguments)
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                await().atMost(Duration.ofMinutes(3))
                        .failFast(() -> assertThat(driver.isAlive())
                                .as(Files.readString(output))
                                .isTrue())
                        .until(() -> {
                            feed.call();
                            return commits(log) >= before + 2;
                        });
                for (int more = random.nextInt(15); more > 0; more--) {
                    feed.call();
                    Thread.sleep(100);
                }
            } finally {
                driver.destroyForcibly().waitFor();
            }
        }
    }

    private static long commits(Path log) {
        return Stream.ofNullable(log.toFile().list())
                .flatMap(Stream::of)
                .filter(name -> name.matches("\\d+\\.json"))
                .count();
    }
}
