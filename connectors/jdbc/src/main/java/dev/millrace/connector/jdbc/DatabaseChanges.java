package dev.millrace.connector.jdbc;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * What the database tells of changes at any cursor value, however low. It is asked before the rows are read, so a change in
 * between is reported the next time. It may report too much, since {@link Fingerprints} decide what is new.
 *
 * @param mark to compare with the next time
 * @param condition in the database's SQL, true for all rows at each cursor value where one may have changed. Null if none has.
 * @param unknown whether any row may have changed
 */
record DatabaseChanges(Mark mark, @Nullable String condition, boolean unknown) {
    /** The database at one moment, in one of two ways or none. This is a stored format. */
    record Mark(TransactionIds.@Nullable Snapshot snapshot, RangeChecksums.@Nullable Sums sums) {
        static final Mark NONE = new Mark(null, null);
    }

    static DatabaseChanges unknown(Mark mark) {
        return new DatabaseChanges(mark, null, true);
    }

    /** With {@link Mark#NONE} for the last mark, they are unknown. Those from the given position on may be left out. */
    static DatabaseChanges since(Mark last, JdbcTable table, Cursor cursor, @Nullable BigDecimal from) {
        TransactionIds transactions = new TransactionIds(table, cursor, from);
        return transactions
                .since(last.snapshot())
                .orElseGet(() -> new RangeChecksums(table, cursor).since(last.sums()));
    }
}
