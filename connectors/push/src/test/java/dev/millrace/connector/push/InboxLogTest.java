package dev.millrace.connector.push;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.storage.StateFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxLogTest {
    private static final InboxLog.Limits LIMITS = new InboxLog.Limits(60, 20, 5);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void remembersTheLatestKeysAcrossRestartsInBoundedSpace(int seed, @TempDir Path folder) {
        Random random = new Random(seed);
        Supplier<InboxLog> restart = () -> new InboxLog(
                new StateFiles(new Configuration()), new org.apache.hadoop.fs.Path(folder.toUri()), LIMITS);
        InboxLog log = restart.get();
        List<UUID> all = new ArrayList<>();
        for (long batch = 1; batch <= 120; batch++) {
            List<UUID> keys = Stream.generate(() -> new UUID(random.nextLong(), 0))
                    .limit(1 + random.nextInt(random.nextInt(10) == 0 ? 30 : 3))
                    .toList();
            log.plan(batch, new InboxLog.Batch(Map.of(), Set.copyOf(keys)));
            if (random.nextInt(4) == 0) {
                log = restart.get();
                log.advanceTo(batch - 1);
            }
            assertThat(keys).noneMatch(log::hasSeen);

            log.advanceTo(batch);
            all.addAll(keys);

            assertThat(all.subList(Math.max(0, all.size() - LIMITS.keys()), all.size()))
                    .allMatch(log::hasSeen);
            assertThat(log.batch(batch).keys()).containsExactlyInAnyOrderElementsOf(keys);
            assertThat(FileUtils.listFiles(folder.toFile(), null, true)).hasSizeLessThanOrEqualTo(10);
        }
        assertThat(log.hasSeen(all.get(0))).isFalse();
    }
}
