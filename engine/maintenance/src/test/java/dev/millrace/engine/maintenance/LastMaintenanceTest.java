package dev.millrace.engine.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LastMaintenanceTest {
    private static final Instant CREATED = Instant.parse("2026-03-01T00:00:00Z");

    @ParameterizedTest
    @CsvSource({
        // minutes since the last OPTIMIZE, which left 10 files at version 5
        "59, 900, 900, PT1H, false",
        "60, 55, 60, PT1H, true",
        "60, 55, 59, PT1H, false",
        "60, 55, 60, P1D, false",
        "4, 900, 900, PT5M, false",
        "5, 55, 60, PT5M, true",
        "1440, 6, 11, P1D, true",
        "1440, 5, 10, PT1H, false",
        "1440, 6, 1, PT1H, false"
    })
    void optimizesOnlyWhenItPays(int minutes, long version, long files, Duration pause, boolean due) {
        LastMaintenance last = LastMaintenance.NEVER.optimized(CREATED, 5, 10);
        assertThat(last.needsOptimize(CREATED.plus(Duration.ofMinutes(minutes)), CREATED, version, files, pause))
                .isEqualTo(due);
    }

    @Test
    void vacuumsDailyOnceAFileCanBeOldEnough() {
        Duration week = Duration.ofDays(7);
        Instant first = CREATED.plus(week);
        assertThat(LastMaintenance.NEVER.needsVacuum(first.minusSeconds(1), CREATED, week))
                .isFalse();
        assertThat(LastMaintenance.NEVER.needsVacuum(first, CREATED, week)).isTrue();
        assertThat(LastMaintenance.NEVER.vacuumed(first).needsVacuum(first.plus(Duration.ofHours(23)), CREATED, week))
                .isFalse();
        assertThat(LastMaintenance.NEVER.vacuumed(first).needsVacuum(first.plus(Duration.ofHours(24)), CREATED, week))
                .isTrue();
    }
}
