package dev.millrace.operator.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.ScheduleSpec;
import dev.millrace.report.ProblemException;
import java.time.Instant;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final Instant CREATED = Instant.parse("2026-01-01T10:17:00Z");

    /** Berlin's clocks go forward on 29 March 2026 at 01:00 UTC, and back on 25 October at 01:00 UTC. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            five fields            | 0 2 * * *        | UTC                 | 2026-05-01T02:00:00Z | 2026-05-02T02:00:00Z 2026-05-03T02:00:00Z
            loose spacing          | ' 0  2 * * * '   | UTC                 | 2026-05-01T01:59:59.999Z | 2026-05-01T02:00:00Z
            weekday names          | 0 6 * * mon-tue  | UTC                 | 2026-05-01T00:00:00Z | 2026-05-04T06:00:00Z 2026-05-05T06:00:00Z 2026-05-11T06:00:00Z
            Sunday as 0            | 0 6 * * 0        | UTC                 | 2026-05-01T00:00:00Z | 2026-05-03T06:00:00Z 2026-05-10T06:00:00Z
            Sunday as 7            | 0 6 * * 7        | UTC                 | 2026-05-01T00:00:00Z | 2026-05-03T06:00:00Z 2026-05-10T06:00:00Z
            Sunday by name         | 0 6 * * SUN      | UTC                 | 2026-05-01T00:00:00Z | 2026-05-03T06:00:00Z 2026-05-10T06:00:00Z
            a range from Sunday    | 0 6 * * SUN-MON  | UTC                 | 2026-05-01T00:00:00Z | 2026-05-03T06:00:00Z 2026-05-04T06:00:00Z 2026-05-10T06:00:00Z
            a range to Sunday      | 0 6 * * SAT-SUN  | UTC                 | 2026-05-01T00:00:00Z | 2026-05-02T06:00:00Z 2026-05-03T06:00:00Z 2026-05-09T06:00:00Z
            a range from 0         | 0 6 * * 0-1      | UTC                 | 2026-05-01T00:00:00Z | 2026-05-03T06:00:00Z 2026-05-04T06:00:00Z 2026-05-10T06:00:00Z
            day or weekday         | 0 0 2 * MON      | UTC                 | 2026-05-01T00:00:00Z | 2026-05-02T00:00:00Z 2026-05-04T00:00:00Z
            the 31st               | 0 0 31 * *       | UTC                 | 2026-04-01T00:00:00Z | 2026-05-31T00:00:00Z 2026-07-31T00:00:00Z
            a leap day             | 0 0 29 FEB *     | UTC                 | 2026-01-01T00:00:00Z | 2028-02-29T00:00:00Z
            Quartz                 | 30 0 2 * * ?     | Asia/Kolkata        | 2026-05-01T00:00:00Z | 2026-05-01T20:30:30Z
            Quartz's Sunday is 1   | 0 0 6 ? * 1      | UTC                 | 2026-05-01T00:00:00Z | 2026-05-03T06:00:00Z
            Quartz's last day      | 0 0 0 L * ?      | UTC                 | 2026-02-01T00:00:00Z | 2026-02-28T00:00:00Z 2026-03-31T00:00:00Z
            Quartz's second Monday | 0 0 0 ? * MON#2  | UTC                 | 2026-05-01T00:00:00Z | 2026-05-11T00:00:00Z
            02:30 that never comes | 30 2 * * *       | Europe/Berlin       | 2026-03-28T00:00:00Z | 2026-03-28T01:30:00Z 2026-03-29T01:30:00Z 2026-03-30T00:30:00Z
            02:30 that comes twice | 30 2 * * *       | Europe/Berlin       | 2026-10-24T12:00:00Z | 2026-10-25T00:30:00Z 2026-10-26T01:30:00Z
            from the repeated hour | 30 2 * * *       | Europe/Berlin       | 2026-10-25T01:10:00Z | 2026-10-26T01:30:00Z
            hourly, going back     | 30 * * * *       | Europe/Berlin       | 2026-10-25T00:00:00Z | 2026-10-25T00:30:00Z 2026-10-25T01:30:00Z 2026-10-25T02:30:00Z
            hourly, going forward  | 0 * * * *        | Europe/Berlin       | 2026-03-28T23:30:00Z | 2026-03-29T00:00:00Z 2026-03-29T01:00:00Z 2026-03-29T02:00:00Z
            hourly, next summer    | 0 * 1 7 *        | Europe/Berlin       | 2026-01-01T00:00:00Z | 2026-06-30T22:00:00Z
            """)
    void ticksByCron(String name, String cron, String zone, Instant from, String expected) {
        assertTicks(new ScheduleSpec(cron, zone, null), from, expected);
    }

    @ParameterizedTest
    @CsvSource({
        "6h, 2026-01-01T10:17:00Z, 2026-01-01T16:17:00Z 2026-01-01T22:17:00Z",
        "1d, 2026-03-05T11:00:00Z, 2026-03-06T10:17:00Z",
        "2w, 2025-12-31T00:00:00Z, 2026-01-15T10:17:00Z"
    })
    void ticksEveryPeriodFromCreation(String every, Instant from, String expected) {
        assertTicks(new ScheduleSpec(null, null, every), from, expected);
    }

    @ParameterizedTest
    @CsvSource({
        "61 * * * *, UTC, is not valid",
        "0 0 * * FUNDAY, UTC, is not valid",
        "*/0 * * * *, UTC, is not valid",
        "0 0 2 1 * MON, UTC, is not valid",
        "0 0 30 2 *, UTC, never comes",
        "0 2 * * *, Europe/Atlantis, no time zone Europe/Atlantis"
    })
    void refuses(String cron, String zone, String why) {
        assertThatThrownBy(() -> Schedule.of(new ScheduleSpec(cron, zone, null), CREATED))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining(why);
    }

    private static void assertTicks(ScheduleSpec spec, Instant from, String expected) {
        var schedule = Schedule.of(spec, CREATED);
        var wanted =
                Pattern.compile(" ").splitAsStream(expected).map(Instant::parse).toList();
        assertThat(Stream.iterate(from, last -> schedule.next(last).orElseThrow())
                        .skip(1)
                        .limit(wanted.size()))
                .containsExactlyElementsOf(wanted);
    }
}
