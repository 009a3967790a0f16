package dev.millrace.engine.spark;

import java.util.Arrays;

/**
 * A token of Spark SQL.
 *
 * @param start the index of its first character
 * @param line its line, counted from 1
 */
public record SqlToken(Kind kind, String text, int start, int line) {

    public enum Kind {
        WORD,
        QUOTED_NAME,
        STRING,
        COMMENT,
        OTHER
    }

    public int end() {
        return start + text.length();
    }

    /** Whether this is the given keyword or symbol. Quoted text never is. */
    public boolean is(String expected) {
        return text.equalsIgnoreCase(expected);
    }

    public boolean isAny(String... expected) {
        return Arrays.stream(expected).anyMatch(this::is);
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** How this token changes the depth of round brackets. */
    public int nesting() {
        return is("(") ? 1 : is(")") ? -1 : 0;
    }
}
