package dev.millrace.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogCleanupTest {
    private static final String DELTA = "delta.enableExpiredLogCleanup";

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a new table, , , false, true",
        "one that Millrace has set, false, true, false, true",
        "one that came with it off, false, , false, false",
        "and stays so, false, false, false, false",
        "declared off, false, true, true, false",
        "declared on, true, false, true, true",
        "no longer declared, , false, false, true"
    })
    void maintenanceCleansWhereDeltaWould(String story, String delta, String ours, boolean declared, String cleans) {
        Map<String, String> properties = new HashMap<>();
        properties.compute(DELTA, (key, none) -> delta);
        properties.compute(LogCleanup.BY_MAINTENANCE, (key, none) -> ours);
        LogCleanup.takeOver(properties, declared ? Map.of(DELTA, delta) : Map.of());
        assertThat(properties).as(story).isEqualTo(Map.of(DELTA, "false", LogCleanup.BY_MAINTENANCE, cleans));
    }
}
