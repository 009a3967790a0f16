package dev.millrace.operator.definition;

import dev.millrace.api.ExpectationSpec;
import dev.millrace.api.FlowSpec;
import dev.millrace.report.Problem;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Pipeline's definition as it is now.
 *
 * @param digests of each ConfigMap source, whose texts are read only when an update takes the definition
 * @param refusal why no pod may be made from it, which is then the blocker too
 * @param blocker why no update can take it
 * @param settled whether it has stood still for the quiet spell
 */
public record Definition(
        String hash,
        Map<String, String> digests,
        Map<String, FlowSpec> flows,
        Map<String, ExpectationSpec> expectations,
        List<String> gitCommits,
        @Nullable Problem refusal,
        @Nullable ResourceHealth blocker,
        boolean settled) {

    public boolean canBeTaken() {
        return blocker == null && settled;
    }
}
