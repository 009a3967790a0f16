package dev.millrace.connector.contract;

import dev.millrace.engine.execution.Engine;
import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.protocol.Report;
import dev.millrace.protocol.UpdateRequest;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An update whose attempts were killed until one came to its end.
 *
 * @param report that of the last attempt
 */
public record KilledUpdate(Report report, int deaths) {
    private static final int MOST_DEATHS = 80;

    /**
     * An attempt can die before each write, and after a batch's commit but before Spark has noted it. Then it writes no more.
     *
     * @param diesAt is asked at each such point, and gets the calls of Millrace's code that have led there
     */
    public static KilledUpdate run(
            UpdateRequest request, Predicate<List<StackTraceElement>> diesAt, Runnable afterDeath) {
        for (int deaths = 0; deaths < MOST_DEATHS; deaths++) {
            AtomicBoolean dead = new AtomicBoolean();
            Runnable point = () -> {
                synchronized (dead) {
                    if (dead.get() || diesAt.test(calls())) {
                        dead.set(true);
                        throw new IllegalStateException("killed");
                    }
                }
            };
            Report report = new Engine(Sessions::start, point)
                    .start(request, event -> {
                        if (event instanceof UpdateEvent.FlowProgressed
                                && calls().stream()
                                        .anyMatch(call -> call.getMethodName().equals("progress"))) {
                            point.run();
                        }
                    })
                    .await();
            if (!dead.get()) {
                return new KilledUpdate(report, deaths);
            }
            afterDeath.run();
        }
        throw new AssertionError("The attempts make no headway.");
    }

    private static List<StackTraceElement> calls() {
        return Stream.of(new Throwable().getStackTrace())
                .filter(call -> call.getClassName().startsWith("dev.millrace"))
                .toList();
    }
}
