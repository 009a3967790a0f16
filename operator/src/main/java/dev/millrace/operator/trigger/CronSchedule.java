package dev.millrace.operator.trigger;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import dev.millrace.operator.cluster.TextLimits;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A cron expression in a time zone, which treats clock changes as crontab does. One that names its hours runs once for
 * each wall-clock time: 02:30 runs at 03:30 on the day that has no 02:30, and only the first time on the day that has
 * two. One that runs every hour keeps its interval through both changes.
 */
final class CronSchedule implements Schedule {
    private static final CronParser CRONTAB =
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX));
    private static final CronParser QUARTZ =
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.QUARTZ));
    private static final Set<String> EVERY_HOUR = Set.of("*", "*/1", "0/1", "0-23");

    private final String expression;
    private final ZoneId zone;
    private final ExecutionTime times;
    private final boolean hourly;

    CronSchedule(String cron, String timeZone) {
        var fields = List.of(cron.strip().split("\\s+", -1));
        boolean quartz = fields.size() > 5;
        expression = String.join(" ", fields);
        try {
            zone = ZoneId.of(timeZone);
        } catch (DateTimeException e) {
            throw new ProblemException(
                    Reason.InvalidSchedule,
                    "There is no time zone " + timeZone + ".",
                    "Use an IANA name, such as Europe/Berlin.");
        }
        try {
            // The library reads SUN as 7, which cannot begin a range.
            var parsed = quartz ? QUARTZ.parse(expression) : CRONTAB.parse(expression.replaceAll("(?i)SUN-", "0-"));
            times = ExecutionTime.forCron(parsed.validate());
        } catch (IllegalArgumentException e) {
            throw invalid("is not valid: " + TextLimits.sentence(e.getMessage()));
        }
        hourly = EVERY_HOUR.contains(fields.get(quartz ? 2 : 1));
        if (nextOnWall(LocalDateTime.of(2000, 1, 1, 0, 0)).isEmpty()) {
            throw invalid("names a day that never comes.");
        }
    }

    @Override
    public Optional<Instant> next(Instant after) {
        return hourly ? nextByElapsedTime(after) : nextByWallClock(after);
    }

    private Optional<Instant> nextByWallClock(Instant after) {
        var wall = nextOnWall(LocalDateTime.ofInstant(after, zone));
        while (wall.isPresent() && !wall.get().atZone(zone).toInstant().isAfter(after)) {
            wall = nextOnWall(wall.get());
        }
        return wall.map(time -> time.atZone(zone).toInstant());
    }

    private Optional<Instant> nextByElapsedTime(Instant after) {
        var offset = zone.getRules().getOffset(after);
        var change = zone.getRules().nextTransition(after);
        var tick = nextOnWall(LocalDateTime.ofInstant(after, offset)).map(time -> time.toInstant(offset));
        while (tick.isPresent() && change != null && !tick.get().isBefore(change.getInstant())) {
            var newOffset = change.getOffsetAfter();
            tick = nextOnWall(change.getDateTimeAfter().minusSeconds(1)).map(time -> time.toInstant(newOffset));
            change = zone.getRules().nextTransition(change.getInstant());
        }
        return tick;
    }

    /** The library sees only a clock that never changes. */
    private Optional<LocalDateTime> nextOnWall(LocalDateTime after) {
        return times.nextExecution(after.truncatedTo(ChronoUnit.SECONDS).atZone(ZoneOffset.UTC))
                .map(ZonedDateTime::toLocalDateTime);
    }

    @Override
    public String describe() {
        return expression + " " + zone.getId();
    }

    private ProblemException invalid(String why) {
        return new ProblemException(
                Reason.InvalidSchedule,
                "The schedule \"" + expression + "\" " + why,
                "Write minute, hour, day, month and weekday, as in \"30 2 * * MON\", or Quartz's form, as in \"0 30 2 ? * MON\".");
    }
}
