package dev.millrace.engine.model.text;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that someone probably meant. */
public final class Suggestions {
    private Suggestions() {}

    /** The nearest candidate, ignoring letter case, if a typo could explain the difference. */
    public static Optional<String> closest(String typed, Collection<String> candidates) {
        LevenshteinDistance distance = new LevenshteinDistance(Math.min(4, Math.max(2, typed.length() / 3)));
        String lower = typed.toLowerCase(Locale.ROOT);
        return candidates.stream()
                .map(candidate -> Map.entry(candidate, distance.apply(lower, candidate.toLowerCase(Locale.ROOT))))
                .filter(scored -> scored.getValue() >= 0 && scored.getValue() < typed.length())
                .min(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(Map.Entry::getKey);
    }

    /** A remedy that offers the nearest candidate, or else the given one. */
    public static String orElse(String typed, Collection<String> candidates, String remedy) {
        return closest(typed, candidates)
                .map(name -> "Did you mean " + name + "?")
                .orElse(remedy);
    }
}
