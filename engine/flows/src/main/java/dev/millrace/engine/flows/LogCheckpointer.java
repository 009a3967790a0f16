package dev.millrace.engine.flows;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.millrace.engine.spark.Threads;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Writes the checkpoints of a table's log beside its stream. Of those that wait, only the newest is worth writing. */
final class LogCheckpointer implements Executor, AutoCloseable {
    private final ThreadPoolExecutor thread = new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(1),
            work -> Threads.create("checkpoints", work),
            new ThreadPoolExecutor.DiscardOldestPolicy());

    /** A thread inherits the jobs' group of its maker, and the stream's is canceled when the stream stops. */
    LogCheckpointer() {
        thread.prestartCoreThread();
    }

    @Override
    public void execute(Runnable work) {
        thread.execute(work);
    }

    /** Waits for them, so that none is written after the lease has gone. */
    @Override
    public void close() {
        thread.shutdown();
        Uninterruptibles.awaitTerminationUninterruptibly(thread);
    }
}
