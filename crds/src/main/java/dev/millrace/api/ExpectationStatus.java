package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import org.jspecify.annotations.Nullable;

public class ExpectationStatus extends MemberStatus {
    @JsonPropertyDescription("Rows that met the rule in the latest update, over all its datasets.")
    public @Nullable Long passed;

    @JsonPropertyDescription("Rows for which the rule was false or NULL in that update.")
    public @Nullable Long failed;
}
