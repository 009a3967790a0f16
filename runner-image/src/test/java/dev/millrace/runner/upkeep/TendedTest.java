package dev.millrace.runner.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TendedTest {
    private static final Instant CREATED = Instant.parse("2026-03-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource({
        // minutes since the last OPTIMIZE, which left 10 files at version 5
        "59, 900, 900, false, false",
        "60, 55, 60, false, true",
        "60, 55, 59, false, false",
        "60, 55, 60, true, false",
        "1440, 6, 11, true, true",
        "1440, 5, 10, false, false",
        "1440, 6, 1, false, false"
    })
    void optimizesOnlyWhenItPays(int minutes, long version, long files, boolean sorts, boolean due) {
        Tended tended = Tended.NEVER.optimized(CREATED, 5, 10);
        assertThat(tended.needsOptimize(CREATED.plus(Duration.ofMinutes(minutes)), CREATED, version, files, sorts))
                .isEqualTo(due);
    }

    @Test
    void vacuumsDailyOnceAFileCanBeOldEnough() {
        Duration week = Duration.ofDays(7);
        Instant first = CREATED.plus(week);
        assertThat(Tended.NEVER.needsVacuum(first.minusSeconds(1), CREATED, week))
                .isFalse();
        assertThat(Tended.NEVER.needsVacuum(first, CREATED, week)).isTrue();
        assertThat(Tended.NEVER.vacuumed(first).needsVacuum(first.plus(Duration.ofHours(23)), CREATED, week))
                .isFalse();
        assertThat(Tended.NEVER.vacuumed(first).needsVacuum(first.plus(Duration.ofHours(24)), CREATED, week))
                .isTrue();
    }
}
