package dev.millrace.engine.planning.internal;

import dev.millrace.engine.spark.plan.Types;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/** Which changes to the operators of a {@link StreamShape} their state may follow. {@link StateMigration} has the last word. */
public final class OperatorChanges {
    private static final Pattern TYPE = Pattern.compile(
            "(?<=[ (:<,])(void|boolean|string|(tiny|small|big)?int|float|double|decimal\\(\\d+,\\d+\\)|date|timestamp(_ntz)?)(?=[,)>])");

    /** What stands before each function of an aggregate, and before its keys. */
    private static final Pattern PARTS = Pattern.compile("^\\[|(?<=\\)), (?=\\w+\\()|\\] (?=by \\()");

    /** Their state is values and counts. That of the others may be hashes or bytes, which depend on the type. */
    private static final Set<String> PLAIN =
            Set.of("by ", "count", "min", "max", "min_by", "max_by", "first", "last", "any_value");

    private static final int MOST_UNSCALED_IN_SUM = 8;
    private static final int MOST_UNSCALED_IN_AVERAGE = 11;

    private OperatorChanges() {}

    /**
     * Whether an operator is the stored one; or aggregates the same in wider types; or drops duplicates by the same columns in
     * the same order, and by some that its sources have gained.
     */
    public static boolean follows(String operator, String stored, Set<String> gained) {
        if (operator.startsWith(StreamShape.DISTINCT) && stored.startsWith(StreamShape.DISTINCT)) {
            List<String> before = keys(stored);
            return keys(operator).stream()
                    .filter(key -> before.contains(key) || !gained.contains(key))
                    .toList()
                    .equals(before);
        }
        List<String> now = PARTS.splitAsStream(operator).toList();
        List<String> before = PARTS.splitAsStream(stored).toList();
        return now.size() == before.size()
                && IntStream.range(0, now.size())
                        .allMatch(i -> now.get(i).equals(before.get(i)) || widens(now.get(i), before.get(i)));
    }

    private static List<String> keys(String distinct) {
        return Stream.of(distinct.substring(StreamShape.DISTINCT.length() + 1).split(", ", -1))
                .map(key -> StringUtils.substringBeforeLast(key, " "))
                .toList();
    }

    private static boolean widens(String part, String stored) {
        List<String> now = types(part);
        List<String> before = types(stored);
        String function = StringUtils.substringBefore(part, "(");
        return TYPE.matcher(part).replaceAll("?").equals(TYPE.matcher(stored).replaceAll("?"))
                && now.size() == before.size()
                && IntStream.range(0, now.size())
                        .allMatch(
                                i -> carries(function, DataType.fromDDL(now.get(i)), DataType.fromDDL(before.get(i))));
    }

    private static List<String> types(String part) {
        return TYPE.matcher(part).results().map(MatchResult::group).toList();
    }

    /**
     * A sum of whole numbers is a BIGINT, which a DOUBLE would round, and their average is kept as a DOUBLE. Spark adds up short
     * DECIMALs as whole numbers, so their state does not show its scale.
     */
    private static boolean carries(String function, DataType wide, DataType narrow) {
        return Types.holds(wide, narrow)
                && switch (function) {
                    case "sum" ->
                        narrow instanceof DecimalType decimal
                                ? decimal.precision() > MOST_UNSCALED_IN_SUM
                                : !(wide instanceof DoubleType) || narrow instanceof FloatType;
                    case "avg" ->
                        narrow instanceof DecimalType decimal
                                ? decimal.precision() > MOST_UNSCALED_IN_AVERAGE
                                : !(wide instanceof DecimalType);
                    default -> PLAIN.contains(function);
                };
    }
}
