package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.millrace.report.Problem;
import org.jspecify.annotations.Nullable;

/** What the status of a Flow and of an Expectation share. */
public abstract class MemberStatus extends ResourceStatus {
    @JsonPropertyDescription("The PipelineUpdate that the counts come from.")
    public @Nullable String update;

    @JsonPropertyDescription("The error that the latest update found in this resource.")
    public @Nullable Problem problem;
}
