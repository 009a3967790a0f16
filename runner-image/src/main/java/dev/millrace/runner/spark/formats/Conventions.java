package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.DataFormat;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringTokenizer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedReader;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * How a file writes dates and numbers: 31/01/2026 shows how its 03/04/2026 is meant. It is looked up only once a value is
 * in doubt, and always at the start of the file, so that every slice comes to the same answer.
 */
final class Conventions {
    enum Sign {
        DAY_FIRST,
        MONTH_FIRST,
        DECIMAL_COMMA,
        DECIMAL_POINT
    }

    private static final int MOST_CHARACTERS = 4 << 20;

    private final Slice file;
    private final String separator;
    private @Nullable Set<Sign> signs;

    /** @param separator that of a CSV file, or empty */
    Conventions(Slice file, String separator) {
        this.file = file;
        this.separator = separator;
    }

    /** Spreadsheets separate cells by something else where the comma marks decimals. */
    boolean leavesCommaFree() {
        return !separator.isEmpty() && !separator.equals(",");
    }

    /** True for the first, and false for the second. Empty if the file shows both or neither. */
    Optional<Boolean> shows(Sign first, Sign second) {
        if (signs == null) {
            signs = find();
        }
        return signs.contains(first) == signs.contains(second) ? Optional.empty() : Optional.of(signs.contains(first));
    }

    /** Whether a file with semicolons, which are chosen for the sake of decimal commas, shows both marks. */
    boolean mixesMarks() {
        return separator.equals(";")
                && shows(Sign.DECIMAL_COMMA, Sign.DECIMAL_POINT).isEmpty()
                && Objects.requireNonNull(signs).contains(Sign.DECIMAL_COMMA);
    }

    private Set<Sign> find() {
        Set<Sign> found = EnumSet.noneOf(Sign.class);
        DataFormat format = file.options().format();
        String marks = format == DataFormat.JSON ? ",{}[]" : format == DataFormat.XML ? "<>'" : separator;
        try (Reader text = new InputStreamReader(file.open(), file.options().charset())) {
            String start = IOUtils.toString(new BoundedReader(text, MOST_CHARACTERS));
            // What follows the last mark may be cut off.
            var values = new StringTokenizer(start.replace("\\/", "/"), "\r\n\"" + marks);
            while (values.hasMoreTokens()) {
                String value = values.nextToken().strip();
                if (!value.isEmpty() && (values.hasMoreTokens() || start.length() < MOST_CHARACTERS)) {
                    DateSpelling.sign(value).ifPresent(found::add);
                    NumberSpelling.sign(value).ifPresent(found::add);
                }
            }
            return found;
        } catch (IOException e) {
            throw ExceptionUtils.<RuntimeException>asRuntimeException(e);
        }
    }
}
