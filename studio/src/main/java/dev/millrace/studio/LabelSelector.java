package dev.millrace.studio;

import dev.millrace.api.Selector;
import dev.millrace.http.HttpException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A label selector as kubectl takes it. A backend gives the whole list, so no API server applies it. */
final class LabelSelector {
    private static final String KEY = "(\\w[\\w./-]*)";
    private static final Pattern COMMA_BETWEEN_TERMS = Pattern.compile(",(?![^(]*\\))");
    private static final Pattern EXISTS = Pattern.compile("(!?)\\s*" + KEY);
    private static final Pattern EQUALS = Pattern.compile(KEY + "\\s*(!=|==?)\\s*([\\w.-]*)");
    private static final Pattern IN = Pattern.compile(KEY + "\\s+(in|notin)\\s*\\(([\\w.,\\s-]*)\\)");

    private LabelSelector() {}

    static Predicate<Map<String, String>> parse(String selector) {
        var terms = selector.isBlank()
                ? List.<Selector.Requirement>of()
                : Arrays.stream(COMMA_BETWEEN_TERMS.split(selector, -1))
                        .map(text -> term(text.strip()))
                        .toList();
        return new Selector(Map.of(), terms)::matches;
    }

    private static Selector.Requirement term(String text) {
        var exists = EXISTS.matcher(text);
        if (exists.matches()) {
            return new Selector.Requirement(
                    exists.group(2),
                    exists.group(1).isEmpty() ? Selector.Operator.Exists : Selector.Operator.DoesNotExist,
                    List.of());
        }
        var match = (text.endsWith(")") ? IN : EQUALS).matcher(text);
        if (!match.matches()) {
            throw new HttpException(
                    400,
                    "\"%s\" is not a label selector. Write team=sales, tier!=test, env in (dev,prod), owner or !owner."
                            .formatted(text));
        }
        String key = match.group(1);
        boolean wanted = !List.of("!=", "notin").contains(match.group(2));
        var values =
                Arrays.stream(match.group(3).split(",", -1)).map(String::strip).toList();
        return new Selector.Requirement(key, wanted ? Selector.Operator.In : Selector.Operator.NotIn, values);
    }
}
