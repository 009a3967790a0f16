package dev.millrace.connector.jdbc;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * One batch of a cursor, and where the next starts. This is a stored format.
 *
 * @param folder holds {@code read}, the rows of the batch's query
 * @param highest the highest position so far; null until a row has had one
 * @param from where the next query's lookback starts
 * @param written whether the table has the batch, and {@code read} may be gone
 * @param memory null in the first form of this format. Its folder has {@code seen} instead, the rows that were read at and
 *     past {@code from}, and it remembers nothing before that.
 */
record Poll(
        String folder,
        @Nullable BigDecimal highest,
        @Nullable BigDecimal from,
        boolean written,
        @Nullable Memory memory) {

    /**
     * @param lowest the lowest position in {@code read}
     * @param taken how many rows the batches so far have had, at least
     * @param address a hash of the URL
     */
    record Memory(
            Fingerprints.Stored fingerprints,
            @Nullable BigDecimal lowest,
            long taken,
            String address,
            DatabaseChanges.Mark mark) {}

    Poll asWritten() {
        return new Poll(folder, highest, from, true, memory);
    }

    Poll marked(Memory own, DatabaseChanges.Mark mark) {
        return new Poll(
                folder,
                highest,
                from,
                written,
                new Memory(own.fingerprints(), own.lowest(), own.taken(), own.address(), mark));
    }
}
