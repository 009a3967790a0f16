package dev.millrace.runner.driver;

import dev.millrace.engine.model.secret.Redaction;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.AbstractConfiguration;
import org.apache.logging.log4j.core.config.Property;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Copies all that this JVM logs to storage, from its creation until it is closed. */
final class LogCopy implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogCopy.class);
    private static final int PART_LENGTH = 256 << 10;
    private static final long PERIOD_SECONDS = 5;
    private static final PatternLayout LAYOUT = PatternLayout.newBuilder()
            .withPattern("%d{yyyy-MM-dd'T'HH:mm:ss.SSS'Z'}{UTC} %-5p %c{1}: %m%n%ex")
            .build();

    private final Duration timeout;
    private final AttemptLog log;
    private final AbstractAppender appender;
    private final ScheduledExecutorService saver = Executors.newSingleThreadScheduledExecutor();
    private boolean failing;

    @SuppressWarnings("FutureReturnValueIgnored") // save() reports its own failures.
    LogCopy(AttemptLog.Parts parts, Duration timeout) {
        this.timeout = timeout;
        var copied = new AttemptLog(parts, PART_LENGTH);
        log = copied;
        appender = new AbstractAppender("copy-" + UUID.randomUUID(), null, LAYOUT, true, Property.EMPTY_ARRAY) {
            @Override
            public void append(LogEvent event) {
                copied.append(Redaction.of(LAYOUT.toSerializable(event)));
            }
        };
        appender.start();
        root().addAppender(appender);
        saver.scheduleWithFixedDelay(this::save, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    /** Saves the rest. Storage that hangs holds up the update's result for {@code timeout} at most. */
    @Override
    public synchronized void close() {
        if (saver.isShutdown()) {
            return;
        }
        // The logger's own removeAppender would leave it in the configuration, and the storage with it.
        ((AbstractConfiguration) root().getContext().getConfiguration()).removeAppender(appender.getName());
        saver.execute(this::save);
        saver.shutdown();
        try {
            if (!saver.awaitTermination(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
                LOG.warn("The end of this log has not reached storage yet.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void save() {
        try {
            log.save();
            failing = false;
        } catch (IOException | RuntimeException e) {
            if (!failing) {
                LOG.warn("This log could not be copied to storage: {}", e.getMessage());
            }
            failing = true;
        }
    }

    private static org.apache.logging.log4j.core.Logger root() {
        return (org.apache.logging.log4j.core.Logger) LogManager.getRootLogger();
    }
}
