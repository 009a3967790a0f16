package dev.millrace.engine.planning.changes;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LastUpdateTest {
    @Test
    void anIdlePipelineIsMaintainedEverMoreRarely() {
        long tendedAt = 0;
        List<Integer> days = new ArrayList<>();
        for (int day = 1; day <= 40; day++) {
            Instant now = Instant.EPOCH.plus(Duration.ofDays(day)).plusSeconds(1);
            if (new LastUpdate("", 1, 0, tendedAt, Map.of(), Map.of()).isMaintenanceDue(now)) {
                days.add(day);
                tendedAt = Duration.ofDays(day).toMillis();
            }
        }
        assertThat(days).containsExactly(1, 2, 4, 8, 16, 32);
    }
}
