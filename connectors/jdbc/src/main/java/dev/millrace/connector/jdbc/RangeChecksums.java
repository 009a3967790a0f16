package dev.millrace.connector.jdbc;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * Finds changes in any table, view or subquery by summing up ranges of the cursor in the database. On PostgreSQL a sum covers
 * whole rows. Standard SQL has no hash function, so elsewhere it covers their number and their cursor values.
 */
record RangeChecksums(JdbcTable table, Cursor cursor) {
    private static final int RANGES = 256;
    private static final long LEAST_ALLOWANCE = 10_000;
    private static final String SUMS = """
            SELECT part, COUNT(*) AS n, MIN(place) AS low, MAX(place) AS high, SUM(term) AS total
            FROM (SELECT %s AS part, %s AS place, %s AS term FROM (SELECT * FROM %s) millrace_row WHERE %2$s IS NOT NULL) parts
            GROUP BY part
            """;

    /**
     * This is a stored format.
     *
     * @param bounds the positions between the ranges, rising. Range 0 is below the first.
     * @param byRange of those that have rows
     * @param allowance how many more rows may be read in changed ranges before new bounds, which cost a read of the whole
     *     column, are the cheaper way
     */
    record Sums(List<BigDecimal> bounds, Map<Integer, String> byRange, long allowance) {}

    DatabaseChanges since(@Nullable Sums last) {
        if (last == null) {
            return DatabaseChanges.unknown(new DatabaseChanges.Mark(null, withNewBounds()));
        }
        // Before the comparison, or a change between the two would be in neither.
        Sums renewed = last.allowance() < 0 ? withNewBounds() : null;
        Map<Integer, String> now = new TreeMap<>();
        List<String> changed = new ArrayList<>();
        long allowance = last.allowance();
        for (Map.Entry<Integer, Row> range : sums(last.bounds()).entrySet()) {
            now.put(range.getKey(), range.getValue().toString());
            if (!range.getValue().toString().equals(last.byRange().get(range.getKey()))) {
                changed.add(within(last.bounds(), range.getKey()));
                allowance -= count(range.getValue());
            }
        }
        return new DatabaseChanges(
                new DatabaseChanges.Mark(null, renewed == null ? new Sums(last.bounds(), now, allowance) : renewed),
                changed.isEmpty() ? null : String.join(" OR ", changed),
                false);
    }

    private Sums withNewBounds() {
        List<BigDecimal> bounds = cursor.quantiles(table.rows(), RANGES);
        Map<Integer, String> byRange = new TreeMap<>();
        long allowance = LEAST_ALLOWANCE;
        for (Map.Entry<Integer, Row> range : sums(bounds).entrySet()) {
            byRange.put(range.getKey(), range.getValue().toString());
            allowance += count(range.getValue());
        }
        return new Sums(bounds, byRange, allowance);
    }

    private SortedMap<Integer, Row> sums(List<BigDecimal> bounds) {
        String term = table.isPostgres()
                ? "hashtext(millrace_row::text)"
                : cursor.isTime() ? "0" : "CAST(%s AS DECIMAL(31, 6))".formatted(column());
        SortedMap<Integer, Row> sums = new TreeMap<>();
        table.ask(SUMS.formatted(rangeOf(bounds, 0, bounds.size()), column(), term, table.name()))
                .forEach(row -> sums.put(((Number) row.get(0)).intValue(), row));
        return sums;
    }

    /** A binary search, as an expression. */
    private String rangeOf(List<BigDecimal> bounds, int first, int last) {
        int middle = (first + last) / 2;
        return first == last
                ? String.valueOf(first)
                : "CASE WHEN %s THEN %s ELSE %s END"
                        .formatted(
                                table.compare(cursor, "<", bounds.get(middle)),
                                rangeOf(bounds, first, middle),
                                rangeOf(bounds, middle + 1, last));
    }

    private String within(List<BigDecimal> bounds, int range) {
        return "(%s AND %s)"
                .formatted(
                        range == 0 ? "1 = 1" : table.compare(cursor, ">=", bounds.get(range - 1)),
                        range == bounds.size() ? "1 = 1" : table.compare(cursor, "<", bounds.get(range)));
    }

    private String column() {
        return table.quote(cursor.field().name());
    }

    private static long count(Row sums) {
        return ((Number) sums.get(1)).longValue();
    }
}
