package dev.millrace.connector.api;

import java.io.IOException;

/** A source that drops the rows which it is told have arrived. So it can have only one reader, whose table has their only copy. */
public interface QueueSource extends PollingSource {
    /** The table has all rows before this position. After a crash it may be told so twice. */
    void acknowledge(ReadContext context, String position) throws IOException;

    @Override
    default boolean leavesNoCopy() {
        return true;
    }
}
