package dev.millrace.connector.jdbc;

import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds changes in a table of PostgreSQL by {@code xmin}, the transaction that wrote each row. Whatever had not committed at a
 * snapshot, subtransactions included, has an id at or above that of the oldest transaction that was open then.
 */
record TransactionIds(
        JdbcTable table, Cursor cursor, @Nullable BigDecimal from) {
    private static final Pattern NAME = Pattern.compile("(\\.?([\\p{L}\\p{N}_$]++|\"[^\"]++\")++){1,3}");

    /** A view has no xmin, a foreign table's means nothing, and row security can reveal a row that has not changed. */
    private static final String SNAPSHOT = """
            WITH RECURSIVE tree (id) AS (
              SELECT to_regclass(%1$s)::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)
            SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || current_database() AS server,
              string_agg(id::text, ',' ORDER BY id) AS tables,
              txid_snapshot_xmin(txid_current_snapshot()) AS oldest, txid_snapshot_xmax(txid_current_snapshot()) AS upcoming
            FROM tree JOIN pg_class ON oid = id
            HAVING bool_and(relkind IN ('r', 'p') AND NOT relrowsecurity) AND has_table_privilege(to_regclass(%1$s)::oid, 'SELECT')
            """;

    /**
     * This is a stored format.
     *
     * @param server changes with each start, since a restored or promoted server gives out ids again
     * @param tables the ids of the table and its partitions. One that is attached or renamed into place has old rows.
     * @param oldest the oldest transaction that was open, or else the next. It has 64 bits, and never wraps around.
     */
    record Snapshot(String server, String tables, long oldest) {}

    /** Empty if the table has no transaction ids to go by. */
    Optional<DatabaseChanges> since(@Nullable Snapshot last) {
        if (!table.isPostgres() || !NAME.matcher(table.name().strip()).matches()) {
            return Optional.empty();
        }
        return table.ask(SNAPSHOT.formatted(table.literal(table.name().strip()))).stream()
                .findFirst()
                .map(row -> {
                    Snapshot now = new Snapshot(row.getString(0), row.getString(1), row.getLong(2));
                    DatabaseChanges.Mark mark = new DatabaseChanges.Mark(now, null);
                    return last == null || !last.server().equals(now.server())
                            ? DatabaseChanges.unknown(mark)
                            : new DatabaseChanges(mark, condition(last, row.getLong(3)), false);
                });
    }

    /** An xmin has only the low 32 bits of an id, so the distance is taken modulo 2^32. */
    private @Nullable String condition(Snapshot last, long upcoming) {
        String column = table.quote(cursor.field().name());
        return from == null || upcoming == last.oldest()
                ? null
                : "%s IN (SELECT %s FROM %s WHERE %s AND (((xmin::text::bigint - %d) & 4294967295) < %d OR tableoid NOT IN (%s)))"
                        .formatted(
                                column,
                                column,
                                table.name(),
                                table.compare(cursor, "<", from),
                                last.oldest(),
                                upcoming - last.oldest(),
                                last.tables());
    }
}
