package dev.millrace.connector.files;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.millrace.connector.files.landing.LandedFile;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Picks out, once each, the files for which a running stream has waited for a while. */
final class StalledFiles {
    private static final Duration USUAL_WAIT = Duration.ofMinutes(1);

    private final Cache<String, Instant> due = CacheBuilder.newBuilder()
            .maximumSize(10_000)
            .expireAfterAccess(Duration.ofDays(1))
            .build();

    List<LandedFile> among(List<LandedFile> waiting) {
        Instant now = Instant.now();
        List<LandedFile> stalled = waiting.stream()
                .filter(file -> due.asMap()
                        .computeIfAbsent(file.path(), path -> now.plus(USUAL_WAIT))
                        .isBefore(now))
                .toList();
        stalled.forEach(file -> due.put(file.path(), Instant.MAX));
        return stalled;
    }
}
