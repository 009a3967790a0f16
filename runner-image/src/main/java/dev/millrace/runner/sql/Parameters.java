package dev.millrace.runner.sql;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Limits;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.definition.Suggestions;
import dev.millrace.runner.spark.Lexer;
import dev.millrace.runner.spark.SqlToken;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Fills in {@code ${key}}: as plain text, inside strings too, and never in comments.
 *
 * @param standIn what takes the place of a key that has no value; null if that is an error
 */
public record Parameters(
        Map<String, String> values, @Nullable String standIn) {
    /** Tried in turn when only syntax is checked: a parameter may stand for a name, a number or a whole clause. */
    public static final List<String> STAND_INS = List.of("parameter", "1", "");

    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^{}\\s]+)}");

    public Parameters with(String key, String value) {
        Map<String, String> changed = new HashMap<>(values);
        changed.put(key, value);
        return new Parameters(changed, standIn);
    }

    public Snippet fill(Snippet sql) {
        if (!sql.text().contains("${")) {
            return sql;
        }
        BitSet comments = new BitSet();
        Lexer.withComments(sql.text()).stream()
                .filter(token -> token.kind() == SqlToken.Kind.COMMENT)
                .forEach(token -> comments.set(token.start(), token.end()));
        List<String> filled = new ArrayList<>();
        List<Integer> lines = new ArrayList<>();
        int start = 0;
        int size = 0;
        for (String line : sql.text().split("\n", -1)) {
            int offset = start;
            Place place = sql.placeOf(filled.size() + 1);
            String text = fill(line, place, index -> comments.get(offset + index));
            lines.addAll(
                    Collections.nCopies(Snippet.newlines(text) + 1, sql.lines().get(filled.size())));
            filled.add(text);
            start += line.length() + 1;
            size += text.length();
            checkSize(size, place);
        }
        return new Snippet(String.join("\n", filled), sql.source(), lines);
    }

    /** Fills a field that is not SQL, such as a path. */
    public String fill(String text, Place place) {
        return fill(text, place, index -> false);
    }

    private String fill(String text, Place place, java.util.function.IntPredicate inComment) {
        StringBuilder filled = new StringBuilder();
        Matcher reference = REFERENCE.matcher(text);
        while (reference.find()) {
            String value = inComment.test(reference.start()) ? "" : value(reference.group(1), place);
            reference.appendReplacement(filled, Matcher.quoteReplacement(value));
            checkSize(filled.length(), place);
        }
        return reference.appendTail(filled).toString();
    }

    private String value(String key, Place place) {
        String value = values.getOrDefault(key, standIn);
        if (value == null) {
            throw new ProblemException(new Problem(
                    Reason.MissingParameter,
                    "The parameter ${" + key + "} has no value.",
                    Suggestions.closest(key, values.keySet())
                                    .map(near -> "Did you mean ${" + near + "}? ")
                                    .orElse("") + "Set it in spec.configuration, or with --set " + key + "=VALUE.",
                    place));
        }
        return value;
    }

    private static void checkSize(int size, Place place) {
        if (size > Limits.SOURCE_BYTES) {
            throw new ProblemException(new Problem(
                    Reason.LimitExceeded,
                    "With its parameters filled in, this statement is larger than a source may be.",
                    "Shorten the parameters' values.",
                    place));
        }
    }
}
