package dev.millrace.runner.driver;

import java.io.IOException;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * One attempt's log on its way to storage. Object stores cannot append, so the log is cut into numbered parts, and the
 * last part is written again whenever it has grown.
 */
final class AttemptLog {
    /** While storage is out of reach, older parts than these are dropped. */
    private static final int MAX_UNSAVED_PARTS = 16;

    interface Parts {
        /** Replaces the part in one step, so that a kill leaves the old text or the new. */
        void write(int number, String text) throws IOException;
    }

    private final Parts parts;
    private final int partLength;
    private final Object saving = new Object();
    private final NavigableMap<Integer, StringBuilder> unsaved = new TreeMap<>();
    private StringBuilder last = new StringBuilder();
    private int lastNumber = 1;

    AttemptLog(Parts parts, int partLength) {
        this.parts = parts;
        this.partLength = partLength;
    }

    /** Never waits for storage. */
    synchronized void append(String lines) {
        if (last.length() >= partLength) {
            last = new StringBuilder();
            lastNumber++;
        }
        last.append(lines);
        unsaved.put(lastNumber, last);
        if (unsaved.size() > MAX_UNSAVED_PARTS) {
            unsaved.pollFirstEntry();
        }
    }

    /** Writes what has changed. What it could not write waits for the next call. */
    void save() throws IOException {
        synchronized (saving) {
            for (Map.Entry<Integer, String> part : changed().entrySet()) {
                parts.write(part.getKey(), part.getValue());
                saved(part.getKey(), part.getValue().length());
            }
        }
    }

    private synchronized Map<Integer, String> changed() {
        var copy = new TreeMap<Integer, String>();
        unsaved.forEach((number, text) -> copy.put(number, text.toString()));
        return copy;
    }

    private synchronized void saved(int number, int length) {
        unsaved.computeIfPresent(number, (key, text) -> text.length() == length ? null : text);
    }
}
