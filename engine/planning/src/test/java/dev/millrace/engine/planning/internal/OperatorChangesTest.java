package dev.millrace.engine.planning.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorChangesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [sum(n int), count(int)] by (k int) | [sum(n bigint), count(int)] by (k double) | true
            [] by (date date)                   | [] by (date timestamp_ntz)                | true
            [sum(n bigint)] by ()               | [sum(n decimal(21,1))] by ()              | true
            [sum(n decimal(21,1))] by ()        | [sum(n decimal(22,2))] by ()              | true
            [sum(n decimal(5,2))] by ()         | [sum(n decimal(6,3))] by ()               | false
            [avg(n decimal(11,2))] by ()        | [avg(n decimal(12,3))] by ()              | false
            [sum(n int)] by ()                  | [sum(n double)] by ()                     | false
            [avg(n bigint)] by ()               | [avg(n decimal(21,1))] by ()              | false
            [max(n bigint)] by ()               | [max(n int)] by ()                        | false
            [max(n int)] by ()                  | [max(m bigint)] by ()                     | false
            [max(n int)] by ()                  | [min(n bigint)] by ()                     | false
            [approx_count_distinct(n int)] by () | [approx_count_distinct(n bigint)] by ()  | false
            distinct (id int)                   | distinct (color string, id bigint)        | true
            distinct (id int)                   | distinct (id int, size int)               | false
            """)
    void stateFollowsOnlyWhereItKeepsItsMeaning(String stored, String operator, boolean follows) {
        assertThat(OperatorChanges.follows(operator, stored, Set.of("color"))).isEqualTo(follows);
    }
}
