package dev.millrace.runner.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Sessions;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class QueryResultsTest {
    private static final String POINT = "0101000000000000000000F03F0000000000000040";
    private static final SparkSession SPARK = Sessions.start(Map.of()).newSession();

    @BeforeAll
    static void allowEveryType() {
        SPARK.conf().set("spark.sql.timeType.enabled", true);
        SPARK.conf().set("spark.sql.geospatial.enabled", true);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '^',
            value = {
                "TIME'08:30:00.000123' | \"08:30:00.000123\" | 08:30:00.000123",
                "CAST(NULL AS STRUCT<t: TIME>) | null | NULL",
                "array(named_struct('a.b', TIME'08:30', 'a.b', 1), NULL) | [{\"a.b\":\"08:30:00\",\"a.b\":1},null] | [{08:30:00, 1}, null]",
                "map(TIME'08:30', array(TIME'09:00')) | {\"08:30:00\":[\"09:00:00\"]} | {08:30:00 -> [09:00:00]}",
                "map(DATE'2026-03-04', map(X'0A', 1)) | {\"2026-03-04\":{\"0A\":1}} | {2026-03-04 -> {0A -> 1}}",
                "map(array(1, 2), NULL) | {\"[1, 2]\":null} | {[1, 2] -> null}",
                "st_geomfromwkb(X'" + POINT + "') | \"" + POINT + "\" | " + POINT,
                "array(st_geogfromwkb(X'" + POINT + "')) | [\"" + POINT + "\"] | [" + POINT + "]",
                "struct(INTERVAL 2 DAY d, INTERVAL 1 YEAR y, make_interval(0, 1) c, parse_json('[1]') v, NULL n, 'a' COLLATE UTF8_LCASE s)"
                        + " | {\"d\":\"INTERVAL '2' DAY\",\"y\":\"INTERVAL '1' YEAR\",\"c\":\"1 months\",\"v\":[1],\"n\":null,\"s\":\"a\"}"
                        + " | {INTERVAL '2' DAY, INTERVAL '1' YEAR, 1 months, [1], null, a}"
            })
    void printsEveryType(String value, String json, String text) {
        Dataset<Row> rows = SPARK.sql("SELECT " + value + " AS `a value`");
        assertThat(QueryResults.asJson(rows).first().getString(0)).isEqualTo("{\"a value\":" + json + "}");
        assertThat(QueryResults.asText(rows, 1).rows().get(0).get(0).asText()).isEqualTo(text);
    }
}
