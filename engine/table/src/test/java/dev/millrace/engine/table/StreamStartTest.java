package dev.millrace.engine.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.protocol.Json;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamStartTest {
    @Test
    void aStartOfTheFirstReleaseReachesEachSourceAsOptions() throws IOException {
        String stored = """
                {"options": {"kafka[a]": {"startingOffsets": "earliest"}}, "filesUntil": {"/in": 17}}""";

        assertThat(Json.MAPPER.readValue(stored, StreamStart.class).bySource())
                .isEqualTo(
                        Map.of("kafka[a]", Map.of("startingOffsets", "earliest"), "/in", Map.of("filesUntil", "17")));
    }
}
