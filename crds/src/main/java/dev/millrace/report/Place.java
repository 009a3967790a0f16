package dev.millrace.report;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Where something was written. */
public record Place(
        @JsonPropertyDescription("The file, ConfigMap key or resource field.")
        String source,

        @JsonPropertyDescription("The line, counted from 1.") @Nullable
        Integer line,

        @JsonPropertyDescription("The Flow or Expectation that holds it, as Kind/name.") @Nullable
        String resource)
        implements Serializable {

    public static Place of(String source) {
        return new Place(source, null, null);
    }

    public Place atLine(int number) {
        return new Place(source, number, resource);
    }

    @Override
    public String toString() {
        return line == null ? source : source + ":" + line;
    }
}
