package dev.millrace.runner.update;

/** The threads of an update. Their stacks are deep enough for the longest chain of datasets that a pipeline may have. */
final class Threads {
    private static final long STACK_BYTES = 32L << 20;

    private Threads() {}

    static Thread create(String name, Runnable work) {
        Thread thread = new Thread(null, work, "millrace-" + name, STACK_BYTES);
        thread.setDaemon(true);
        return thread;
    }

    static void start(String name, Runnable work) {
        create(name, work).start();
    }
}
