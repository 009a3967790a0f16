package dev.millrace.engine.model;

import dev.millrace.report.Place;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.jspecify.annotations.Nullable;

/**
 * A piece of SQL that knows where the user wrote it.
 *
 * @param lines for each line of the text, its line in the source. They differ by more than an offset after a parameter
 *     with several lines.
 * @param built an expression that code has built, of which the text is only a description
 */
public record Snippet(
        String text,
        Place source,
        List<Integer> lines,
        @Nullable Column built) {
    public Snippet(String text, Place source, List<Integer> lines) {
        this(text, source, lines, null);
    }

    /** A string in code, all of which is placed where the code hands it over. */
    public static Snippet at(String text, Place place) {
        return new Snippet(
                text, place, Collections.nCopies(newlines(text) + 1, Objects.requireNonNullElse(place.line(), 1)));
    }

    public static Snippet of(Column built, Place place) {
        Snippet described = at(built.toString(), place);
        return new Snippet(described.text, place, described.lines, built);
    }

    /** A whole file or resource field. */
    public static Snippet of(String text, Place source) {
        return new Snippet(
                text,
                source,
                IntStream.rangeClosed(1, newlines(text) + 1).boxed().toList());
    }

    public Place place() {
        return placeOf(1);
    }

    /** The place of a line of the text, counted from 1. */
    public Place placeOf(int line) {
        return source.atLine(lines.get(Math.max(1, Math.min(line, lines.size())) - 1));
    }

    /** The characters from start to end, the first of which is on the given line of the text. */
    public Snippet slice(int start, int end, int line) {
        String part = text.substring(start, end);
        return new Snippet(part, source, lines.subList(line - 1, line + newlines(part)));
    }

    /** Another text with the same line breaks. */
    public Snippet withText(String rewritten) {
        return new Snippet(rewritten, source, lines);
    }

    public static int newlines(String text) {
        return (int) text.chars().filter(c -> c == '\n').count();
    }
}
