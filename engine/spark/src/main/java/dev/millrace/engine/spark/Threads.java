package dev.millrace.engine.spark;

/** The threads of an update. Their stacks are deep enough for the longest chain of datasets that a pipeline may have. */
public final class Threads {
    private static final long STACK_BYTES = 32L << 20;

    private Threads() {}

    public static Thread create(String name, Runnable work) {
        Thread thread = new Thread(null, work, "millrace-" + name, STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }

    public static void start(String name, Runnable work) {
        create(name, work).start();
    }
}
