package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What readers get of guarded.sql. The command and the query service find tables in different ways, and must agree. */
class PolicyTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            nora | SELECT id, ssn, salary FROM staff                                            | 1,***1,100 2,***2,null
            sam  | SELECT id, ssn, salary FROM staff                                            | 3,***3,300
            hugo | SELECT id, ssn, salary FROM staff WHERE id > 1                               | 2,secret-22,200 3,secret-33,300
            zoe  | SELECT count(*), max(ssn) FROM main.default.STAFF                            | 0,null
            nora | SELECT count(*), min(salary), max(salary), count(salary) FROM staff          | 2,100,100,1
            nora | SELECT * FROM people                                                         | 1,***1 2,***2
            nora | SELECT * FROM odd_people                                                     | 1,***
            sam  | SELECT *, current_user FROM mine                                             | south,sam
            nora | SELECT id FROM staff WHERE ssn = 'secret-11' OR ssn = '***2' OR salary = 200 | 2
            nora | SELECT id FROM (SELECT id FROM staff ORDER BY salary DESC NULLS LAST LIMIT 1) | 1
            nora | WITH s AS (SELECT * FROM staff) SELECT a.id, b.ssn FROM s a JOIN s b USING (id) WHERE a.salary IS NULL | 2,***2
            nora | SELECT name FROM managers m WHERE EXISTS (SELECT 1 FROM staff s WHERE s.region = m.region) | nora
            nora | SELECT id, (SELECT max(ssn) FROM staff o WHERE o.id = s.id) FROM staff s     | 1,***1 2,***2
            sam  | SELECT id, ssn FROM staff VERSION AS OF 1                                    | 3,***3
            sam  | SELECT id, ssn, _change_type FROM table_changes('staff', 1)                  | 3,***3,insert
            sam  | SELECT id, ssn FROM staff WITH (readChangeFeed = true, startingVersion = 1)  | 3,***3
            sam  | SELECT id, ssn FROM staff_quarantine                                         | 102,***5
            nora | SELECT id FROM staff WHERE CAST(note AS INT) > 10                            | 2
            nora | SELECT id FROM staff WHERE if(id = 3, raise_error(note), true) AND 1 / (id - 3) < 0 | 1 2
            """)
    void eachReaderSeesOnlyWhatThePolicyAllows(String user, String query, String expected) throws IOException {
        GuardedLake lake = GuardedLake.get();
        Workspace.Result local = lake.locally(user, query);
        Workspace.Result served = lake.served(user, query);

        assertThat(values(local)).as(local.err()).isEqualTo(expected);
        assertThat(values(served)).as(served.err()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            SELECT CAST(ssn AS INT) FROM staff     | CAST_INVALID_INPUT
            SELECT raise_error(ssn) FROM people    | USER_RAISED_EXCEPTION
            SELECT * FROM broken                   | a row filter or mask
            SELECT _metadata.file_path FROM staff  | _metadata
            """)
    void noErrorShowsAHiddenValue(String query, String said) throws IOException {
        Workspace.Result result = GuardedLake.get().served("nora", query);

        assertThat(result.code()).isNotZero();
        assertThat(result.all()).contains(said).doesNotContain("secret");
    }

    @Test
    void aCopyHoldsOnlyWhatItsMakerSaw() throws IOException {
        GuardedLake lake = GuardedLake.get();

        Workspace.Result made = lake.locally(
                "sam",
                "CREATE TABLE copied AS SELECT id, ssn FROM staff WHERE false;"
                        + "MERGE INTO copied c USING staff s ON c.id = s.id WHEN NOT MATCHED THEN INSERT *; INSERT INTO copied TABLE people");

        assertThat(values(lake.locally("hugo", "SELECT * FROM copied")))
                .as(made.err())
                .isEqualTo("3,***3 3,***3");
        assertThat(lake.locally("sam", "SELECT _metadata.file_path FROM staff").err())
                .contains("AccessDenied");
    }

    @Test
    void harmlessComparisonsStillSkipFiles() throws IOException {
        String plan = GuardedLake.get()
                .locally("hugo", "EXPLAIN SELECT id FROM staff WHERE note = '10' AND level > 0 AND 1 / id > 0")
                .out();

        assertThat(plan)
                .containsPattern("PartitionFilters: \\[[^]]*= 10")
                .containsPattern("DataFilters: \\[[^]/]*> 0[^]/]*]");
    }

    private static String values(Workspace.Result result) throws IOException {
        List<String> rows = new ArrayList<>();
        for (String line : result.out().lines().toList()) {
            rows.add(Json.MAPPER
                    .readTree(line)
                    .valueStream()
                    .map(JsonNode::asText)
                    .collect(Collectors.joining(",")));
        }
        return rows.stream().sorted().collect(Collectors.joining(" "));
    }
}
