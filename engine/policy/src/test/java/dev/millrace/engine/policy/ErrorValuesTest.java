package dev.millrace.engine.policy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.StringWriter;
import java.util.function.Predicate;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.impl.Log4jLogEvent;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.logging.log4j.message.SimpleMessage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorValuesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            org.apache.spark.A | Lost task 0.0: java.lang.NumberFormatException: '61234' | Lost task 0.0: java.lang.NumberFormatException ...
            org.apache.spark.A | Aborted: [CAST_INVALID_INPUT] The value '61234'         | Aborted: [CAST_INVALID_INPUT] ...
            org.apache.spark.A | Stage 3 failed due to '61234'                           | Stage 3 failed due to ...
            org.apache.spark.A | Stage 3 is large                                        | Stage 3 is large
            dev.millrace.A     | It failed with IOException: the disk is full            | It failed with IOException: the disk is full
            """)
    void cutsWhatALibraryQuotesOfAFailure(String logger, String message, String logged) {
        assertThat(log(event(logger, message), any -> true)).isEqualTo(logged);
    }

    @Test
    void logsAnExceptionByItsClassesAndFrames() {
        var failure = new IllegalStateException("61234", new NumberFormatException("61234"));

        assertThat(log(event("dev.millrace.A", "It failed").setThrown(failure), any -> true))
                .contains("It failed", "IllegalStateException", "NumberFormatException", "ErrorValuesTest.java")
                .doesNotContain("61234");
    }

    @Test
    void anExecutorKeepsTheMessagesOfAllButItsTasks() {
        var failed = event("org.apache.spark.A", "Failed").setThrown(new IllegalStateException("s3cr3t"));

        assertThat(log(failed.setThreadName("Executor task launch worker for task 0.0"), ErrorValues::isOfTask))
                .doesNotContain("s3cr3t");
        assertThat(log(failed.setThreadName("main"), ErrorValues::isOfTask)).contains("s3cr3t");
    }

    private static Log4jLogEvent.Builder event(String logger, String message) {
        return Log4jLogEvent.newBuilder()
                .setLoggerName(logger)
                .setLevel(Level.WARN)
                .setMessage(new SimpleMessage(message));
    }

    private static String log(Log4jLogEvent.Builder event, Predicate<LogEvent> applies) {
        var text = new StringWriter();
        WriterAppender appender = WriterAppender.newBuilder()
                .setName("text")
                .setTarget(text)
                .setLayout(PatternLayout.newBuilder().withPattern("%m%n%ex").build())
                .build();
        appender.start();
        var root = new LoggerConfig("", Level.ALL, false);
        root.addAppender(appender, null, null);
        ErrorValues.install(root, applies);
        root.log(event.build());
        return text.toString().strip();
    }
}
