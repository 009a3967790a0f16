package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "has(self.cron) != has(self.every)", message = "set exactly one of cron and every")
@ValidationRule(value = "!has(self.timeZone) || has(self.cron)", message = "timeZone needs cron")
public record ScheduleSpec(
        @JsonPropertyDescription("Five fields as in crontab, or Quartz's six or seven, which begin with seconds.")
        @Pattern("^\\s*[-0-9A-Za-z*?/,#]+(\\s+[-0-9A-Za-z*?/,#]+){4,6}\\s*$")
        @Size(max = 255)
        @Nullable
        String cron,

        @JsonPropertyDescription("The IANA time zone of cron, such as Europe/Berlin. The default is UTC.")
        @Size(min = 1, max = 64)
        @ValidationRule(
                value = "timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0",
                message = "must be an IANA time zone, such as Europe/Berlin")
        @Nullable
        String timeZone,

        @JsonPropertyDescription("A fixed period counted from the Pipeline's creation, such as 6h, 1d or 2w.")
        @Pattern(Api.DURATION)
        @Nullable
        String every) {}
