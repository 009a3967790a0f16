package dev.millrace.engine.flows.incremental;

import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Random queries that all give the columns k, g, v and d, so that any can read any other. */
final class RandomQueries {
    private static final List<String> CONDITIONS = List.of(
            "v > 2",
            "g IS NOT NULL",
            "k % 2 = 0 OR d IS NULL",
            "g <> 'a'",
            "NOT (k <=> v)",
            "v BETWEEN 1 AND 4",
            "nullif(k, 2) IN (1, 3)");
    private static final List<String> MATCHES =
            List.of("l.k = r.k", "l.k <=> r.k", "l.k = r.k AND l.v <= r.v", "l.g = r.g AND l.k = r.v", "l.k > r.k + 3");
    private static final List<String> WHOLE_NUMBERS = List.of(
            "count(*)",
            "count(v)",
            "sum(v)",
            "min(v)",
            "max(v)",
            "sum(v) - max(k)",
            "CASE WHEN sum(v) BETWEEN 2 AND 6 THEN 0 ELSE nullif(count(*), 1) END",
            "count(DISTINCT v)",
            "count_if(v > 2)",
            "sum(v) FILTER (WHERE d > 1)",
            "size(collect_set(g))",
            "floor(avg(v) * 10)");
    private static final List<String> FRACTIONS = List.of(
            "sum(d)",
            "avg(d * 1.00000000000)",
            "max(d)",
            "sum(CAST(v AS DOUBLE) / 4)",
            "avg(CAST(v AS BIGINT))",
            "median(v)",
            "sum(DISTINCT d)");
    private static final List<String> WINDOWS = List.of(
            "row_number() OVER (PARTITION BY k ORDER BY v, g, d)",
            "rank() OVER (PARTITION BY g ORDER BY v DESC)",
            "sum(v) OVER (PARTITION BY k ORDER BY d)",
            "count(*) OVER (PARTITION BY k % 3, g)",
            "lag(v) OVER (PARTITION BY g ORDER BY k, v, d)",
            "dense_rank() OVER (PARTITION BY k ORDER BY v) + max(v) OVER (PARTITION BY g)");

    private final Random random;
    private final List<Function<Supplier<String>, String>> shapes = List.of(
            in -> "SELECT * FROM %s WHERE %s".formatted(in.get(), any(CONDITIONS)),
            in -> "SELECT v AS k, coalesce(g, 'z') AS g, k + 1 AS v, d FROM " + in.get(),
            in -> "SELECT k, g, e AS v, d FROM %s LATERAL VIEW OUTER explode(filter(array(k, v), x -> x > 1)) AS e"
                    .formatted(in.get()),
            in -> "SELECT * FROM %s UNION ALL SELECT * FROM %s".formatted(in.get(), in.get()),
            in -> "SELECT * FROM %s %s SELECT * FROM %s"
                    .formatted(in.get(), any(List.of("UNION", "EXCEPT", "INTERSECT")), in.get()),
            in -> join(in, "INNER"),
            in -> join(in, "LEFT"),
            in -> join(in, "RIGHT"),
            in -> join(in, "FULL"),
            in -> "SELECT l.* FROM %s l LEFT %s JOIN %s r ON %s"
                    .formatted(in.get(), any(List.of("SEMI", "ANTI")), in.get(), any(MATCHES)),
            in -> "WITH w AS (SELECT * FROM %s) SELECT l.k, r.g, r.v, l.d FROM w l JOIN w r ON l.k = r.v"
                    .formatted(in.get()),
            in -> "SELECT DISTINCT k, g, v %% 2 AS v, 1.00 + k AS d FROM %s".formatted(in.get()),
            in -> group(in, "k, g", "GROUP BY k, g"),
            in -> group(in, "k % 3 AS k, min(g) AS g", "GROUP BY k % 3 HAVING count(*) > 1"),
            in -> group(in, "k, g", "GROUP BY ROLLUP (k, g)"),
            in -> group(in, "1 AS k, max(g) AS g", ""),
            in -> group(in, "k, g", "GROUP BY k, g ORDER BY 3 DESC, k, g LIMIT 4"),
            in -> "SELECT k, g, rank() OVER (ORDER BY sum(v)) AS v, sum(count(*)) OVER () AS d FROM %s GROUP BY k, g"
                    .formatted(in.get()),
            in -> "SELECT k, g, %s AS v, d FROM %s".formatted(any(WINDOWS), in.get()),
            in -> "SELECT * FROM %s QUALIFY %s <= 2".formatted(in.get(), any(WINDOWS)));
    private int next;

    RandomQueries(Random random) {
        this.random = random;
        this.next = random.nextInt(shapes.size());
    }

    /** The outermost steps of successive queries go through all shapes in turn, so that few queries cover many. */
    String query(String first, List<String> others, int depth) {
        next += 7;
        Iterator<String> tables = Stream.concat(Stream.of(first), Stream.generate(() -> any(others)))
                .iterator();
        return query(next % shapes.size(), tables, depth);
    }

    private String query(int shape, Iterator<String> tables, int depth) {
        Supplier<String> input = () -> depth > 1 && random.nextInt(3) > 0
                ? "(" + query(random.nextInt(shapes.size()), tables, depth - 1) + ")"
                : tables.next();
        return "SELECT CAST(k AS INT) k, g, CAST(v AS INT) v, CAST(d AS DECIMAL(12, 2)) d FROM (%s)"
                .formatted(shapes.get(shape).apply(input));
    }

    private String join(Supplier<String> in, String kind) {
        return "SELECT coalesce(l.k, r.k) AS k, r.g, l.v, r.d FROM %s l %s JOIN %s r ON %s"
                .formatted(in.get(), kind, in.get(), any(MATCHES));
    }

    private String group(Supplier<String> in, String keys, String clause) {
        return "SELECT %s, %s AS v, %s AS d FROM %s %s"
                .formatted(keys, any(WHOLE_NUMBERS), any(FRACTIONS), in.get(), clause);
    }

    private String any(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
