package dev.millrace.protocol;

import dev.millrace.report.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The outcome of a {@link TaskRequest}: a problem, or one commit for each Git source that was asked about. */
public record TaskResult(List<String> gitCommits, @Nullable Problem problem) {}
