package dev.millrace.runner.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.config.Configurator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

class AttemptLogTest {
    private final Map<Integer, String> stored = new TreeMap<>();
    private boolean storageDown;
    private int writes;

    private final AttemptLog log = new AttemptLog(
            (number, text) -> {
                if (storageDown) {
                    throw new IOException("down");
                }
                writes++;
                stored.put(number, text);
            },
            4);

    @Test
    void onlyPartsThatHaveGrownAreWritten() throws IOException {
        log.append("ab");
        log.save();
        log.append("cd");
        log.append("e");
        log.save();
        log.save();
        assertThat(stored).isEqualTo(Map.of(1, "abcd", 2, "e"));
        assertThat(writes).isEqualTo(3);
    }

    @Test
    void theNewestPartsOutlastAnOutage() throws IOException {
        storageDown = true;
        IntStream.range(1001, 1101).forEach(n -> log.append(String.valueOf(n)));
        assertThatIOException().isThrownBy(log::save);
        storageDown = false;
        log.save();
        assertThat(stored).hasSize(16).containsEntry(85, "1085").containsEntry(100, "1100");
    }

    @Test
    void whatIsLoggedUntilTheCopyClosesReachesStorage(@TempDir Path lake) throws IOException {
        Configurator.setLevel("any.Library", Level.ERROR);
        Logger logger = LoggerFactory.getLogger("any.Library");
        var copy = new LogCopy(folder(lake, "a", 0), Duration.ofMinutes(2));
        logger.error("before the end");
        copy.close();
        logger.error("after the end");
        assertThat(lake.resolve("pipelines/shop/orders/logs/19700101T000000Z-a-1/00001.log"))
                .content()
                .contains("ERROR Library: before the end")
                .doesNotContain("after the end");
        assertThat(LoggerContext.getContext(false)
                        .getConfiguration()
                        .getAppenders()
                        .keySet())
                .as("a development driver makes one for each update")
                .noneMatch(name -> name.startsWith("copy-"));
    }

    @Test
    void oldAttemptsAndTheMiddleOfALongLogAreRemoved(@TempDir Path lake) throws IOException {
        folder(lake, "z", 1).write(1, "");
        folder(lake, "y", 2).write(1, "");
        LogFolder newest = folder(lake, "x", 3);
        for (int part = 1; part <= 5; part++) {
            newest.write(part, "");
        }
        Path logs = lake.resolve("pipelines/shop/orders/logs");
        try (Stream<Path> files = Files.walk(logs)) {
            assertThat(files.filter(Files::isRegularFile)
                            .map(file -> logs.relativize(file).toString()))
                    .containsExactlyInAnyOrder(
                            "19700101T000002Z-y-1/00001.log",
                            "19700101T000003Z-x-1/00001.log",
                            "19700101T000003Z-x-1/00004.log",
                            "19700101T000003Z-x-1/00005.log");
        }
    }

    private static LogFolder folder(Path lake, String id, int second) {
        return new LogFolder(
                FakeRun.request(id, false, lake.toString()), Instant.ofEpochSecond(second), new LogFolder.Limits(2, 3));
    }
}
