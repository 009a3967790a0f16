package dev.millrace.engine.model;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The errors and warnings of one validation, gathered so that they are reported together, each once. */
public final class Findings {
    private final Map<Problem, ProblemException> errors = new LinkedHashMap<>();
    private final Map<Problem, Place> subjects = new HashMap<>();
    private final Set<Problem> warnings = new LinkedHashSet<>();
    private final SourceTexts texts = new SourceTexts();

    /** The code that the findings are about. */
    public SourceTexts texts() {
        return texts;
    }

    public void error(Reason reason, Place place, String message, String remedy) {
        error(new ProblemException(new Problem(reason, message, remedy, place)));
    }

    public void error(ProblemException error) {
        errors.putIfAbsent(error.problem(), error);
    }

    public void warn(Reason reason, @Nullable Place place, String message, String remedy) {
        warn(new Problem(reason, message, remedy, place));
    }

    public void warn(Problem warning) {
        warnings.add(warning);
    }

    /** Runs a check and records the problem that it throws, at this place if it has none. Returns whether it passed. */
    public boolean check(Place place, Runnable check) {
        try {
            check.run();
            return true;
        } catch (ProblemException e) {
            error(new ProblemException(e.problem().orAt(place), e.detail(), e.getCause()));
            subjects.put(e.problem().orAt(place), place);
            return false;
        }
    }

    /** The errors, in the order of the sources' names and lines. */
    public List<ProblemException> errors() {
        return errors.values().stream()
                .sorted(Comparator.comparing(
                        error -> error.problem().place(),
                        Comparator.nullsFirst(Comparator.comparing(Place::source)
                                .thenComparing(Place::line, Comparator.nullsFirst(Comparator.naturalOrder())))))
                .toList();
    }

    public List<Problem> warnings() {
        return List.copyOf(warnings);
    }

    /** Forgets the errors of each check that passed in another reading of the same sources. */
    public void keepOnlyWhatFailsIn(Findings other) {
        errors.keySet()
                .removeIf(error ->
                        !other.errors.containsKey(error) && !other.subjects.containsValue(subjects.get(error)));
    }
}
