package dev.millrace.operator.settings;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * What the chart says of notifications, and their waits.
 *
 * @param allowedHosts each {@code host} or {@code *.domain}, with an optional {@code :port}
 * @param smtpSecret in the operator's namespace, the mail server of receivers that name none; or empty
 * @param timeout for one try, from connecting to the answer
 * @param retryWaits the wait before each further try
 * @param quiet how long an update does not report the same failure again
 */
public record NotificationSettings(
        List<String> allowedHosts, String smtpSecret, Duration timeout, List<Duration> retryWaits, Duration quiet) {

    public static NotificationSettings from(Map<String, String> environment) {
        return new NotificationSettings(
                List.copyOf(Settings.list(environment, "MILLRACE_NOTIFICATION_HOSTS")),
                environment.getOrDefault("MILLRACE_SMTP_SECRET", ""),
                Duration.ofSeconds(15),
                List.of(Duration.ofSeconds(5), Duration.ofSeconds(30)),
                Duration.ofHours(1));
    }
}
