package dev.millrace.connector.files.internal;

import com.google.common.base.Suppliers;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * How a column of a file writes dates and numbers: 31/01/2026 shows how its 03/04/2026 is meant. It is looked up only once a
 * value is in doubt, and always at the start of the file, so that every slice comes to the same answer.
 */
final class ColumnConventions {
    enum Sign {
        DAY_FIRST,
        MONTH_FIRST,
        DECIMAL_COMMA,
        DECIMAL_POINT
    }

    interface Sample {
        /** Gives the column and the text of each value in the records that start within so many characters. */
        void take(int characters, BiConsumer<String, String> values) throws IOException;
    }

    private record Signs(Map<String, Set<Sign>> byColumn, Set<Sign> all) {}

    private static final int MOST_CHARACTERS = 4 << 20;

    private final Supplier<Signs> signs;
    private final String separator;
    private final String column;

    /** @param separator that of a CSV file, or empty */
    ColumnConventions(Sample file, String separator) {
        this(Suppliers.memoize(() -> find(file)), separator, "");
    }

    private ColumnConventions(Supplier<Signs> signs, String separator, String column) {
        this.signs = signs;
        this.separator = separator;
        this.column = column;
    }

    /** @param name as the file has it */
    ColumnConventions inColumn(String name) {
        return new ColumnConventions(signs, separator, name);
    }

    /** Spreadsheets separate cells by something else where the comma marks decimals. */
    boolean leavesCommaFree() {
        return !separator.isEmpty() && !separator.equals(",");
    }

    /** Empty if neither the column nor the rest of the file shows one order. */
    Optional<Boolean> hasDayFirst() {
        return shows(own(), Sign.DAY_FIRST, Sign.MONTH_FIRST)
                .or(() -> shows(signs.get().all(), Sign.DAY_FIRST, Sign.MONTH_FIRST));
    }

    /** Other columns may hold versions such as 2.1 or lists such as 1,2, so they count only if the separator agrees. */
    Optional<Boolean> hasDecimalComma() {
        return shows(own(), Sign.DECIMAL_COMMA, Sign.DECIMAL_POINT)
                .or(() -> shows(signs.get().all(), Sign.DECIMAL_COMMA, Sign.DECIMAL_POINT)
                        .filter(comma -> comma && leavesCommaFree()));
    }

    /** Whether the column has a decimal comma, or a file with semicolons, which are chosen for their sake, has one. */
    boolean mayHaveDecimalComma() {
        return hasDecimalComma()
                .orElseGet(() -> (separator.equals(";") ? signs.get().all() : own()).contains(Sign.DECIMAL_COMMA));
    }

    private Set<Sign> own() {
        return signs.get().byColumn().getOrDefault(column, Set.of());
    }

    /** True for the first, and false for the second. Empty if there are both or neither. */
    private static Optional<Boolean> shows(Set<Sign> found, Sign first, Sign second) {
        return found.contains(first) == found.contains(second) ? Optional.empty() : Optional.of(found.contains(first));
    }

    private static Signs find(Sample file) {
        var found = new Signs(new TreeMap<>(String.CASE_INSENSITIVE_ORDER), EnumSet.noneOf(Sign.class));
        try {
            file.take(
                    MOST_CHARACTERS,
                    (name, text) -> NumberSpelling.sign(text.strip())
                            .or(() -> DateSpelling.sign(text.strip()))
                            .ifPresent(sign -> {
                                found.byColumn()
                                        .computeIfAbsent(name, unused -> EnumSet.noneOf(Sign.class))
                                        .add(sign);
                                found.all().add(sign);
                            }));
            return found;
        } catch (IOException e) {
            throw ExceptionUtils.<RuntimeException>asRuntimeException(e);
        }
    }
}
