package dev.millrace.runner.connector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.runner.spark.session.Sessions;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConnectorOptionsTest {
    @ParameterizedTest
    @CsvSource({"jdbc:mysql://db/shop, true", "jdbc:mysql://db/shop?useCursorFetch=false,", "jdbc:postgresql://db/shop,"
    })
    void mySqlIsToldToHonourTheFetchSize(String url, String expected) {
        assertThat(ConnectorOptions.ready(Sessions.start(Map.of()), Map.of("url", url, "fetchSize", "10"))
                        .get("useCursorFetch"))
                .isEqualTo(expected);
    }
}
