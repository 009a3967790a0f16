package dev.millrace.operator.trigger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.PipelineStatus;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.operator.Manifests;
import dev.millrace.operator.cluster.ReconcileTimer;
import dev.millrace.operator.definition.Definition;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.reconciliation.UpdateQueue;
import dev.millrace.operator.status.Readiness;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the operator asks for, and how the Pipeline stands, in each situation. The present definition is "new". */
class DecisionsTest {
    private static final String ENDED = "name: u, message: m, completionTime: '2026-01-01T00:00:00Z'";
    private static final Map<String, String> SHORTHAND = Map.of(
            "RAN_NEW",
                    "appliedDefinitionHash: new, attemptedDefinitionHash: new, lastUpdate: {state: Completed, definitionHash: new, "
                            + ENDED + "}",
            "RAN_OLD",
                    "appliedDefinitionHash: old, attemptedDefinitionHash: old, lastUpdate: {state: Completed, definitionHash: old, "
                            + ENDED + "}",
            "FAILED",
                    "attemptedDefinitionHash: new, lastUpdate: {state: Failed, reason: FlowFailed, definitionHash: new, "
                            + ENDED + "}",
            "VALID", "lastValidation: {state: Completed, definitionHash: new, " + ENDED + "}",
            "BROKEN", "lastValidation: {state: Failed, reason: SyntaxError, definitionHash: new, " + ENDED + "}",
            "OLD_STREAM", "state: Running, continuous: true, definitionHash: old",
            "NEW_STREAM", "state: Running, continuous: true, definitionHash: new");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            just applied              |                                      |                 |                                     |          | Change   | RECONCILING Pending
            up to date                |                                      | RAN_NEW         |                                     |          |          | READY UpToDate
            edited                    |                                      | RAN_OLD         |                                     |          | Change   | RECONCILING Pending
            edited, one is queued     |                                      | RAN_OLD         | state: Queued                       |          |          | RECONCILING Queued
            edited while one runs     |                                      | RAN_OLD         | state: Running, definitionHash: old |          | Change   | RECONCILING Running
            failed                    |                                      | FAILED          |                                     |          |          | STALLED FlowFailed
            a tick after a failure    |                                      | FAILED          |                                     | Schedule | Schedule | STALLED FlowFailed
            a tick while one runs     |                                      | RAN_NEW         | state: Running, definitionHash: new | Schedule | Schedule | READY Updating
            ticks pile up             |                                      | RAN_NEW         | state: Queued                       | Schedule |          | READY Updating
            a tick while suspended    | suspend: true                        | RAN_NEW         |                                     | Schedule |          | READY Suspended
            edited while suspended    | suspend: true                        | RAN_OLD         |                                     |          | validate | RECONCILING Pending
            suspended and broken      | suspend: true                        | RAN_OLD, BROKEN |                                     |          |          | STALLED SyntaxError
            waits for a person        | runOnChange: false                   |                 |                                     |          | validate | RECONCILING Pending
            validated, and waits      | runOnChange: false                   | RAN_OLD, VALID  |                                     |          |          | READY Validated
            upstream has completed    | runOnChange: false                   | VALID           |                                     | Upstream | Upstream | READY Validated
            streams                   | mode: Continuous                     |                 | NEW_STREAM                          |          |          | READY Running
            a stream is edited        | mode: Continuous                     |                 | OLD_STREAM                          |          | validate | RECONCILING Pending
            the edit is valid         | mode: Continuous                     | VALID           | OLD_STREAM                          |          | Change   | RECONCILING Pending
            the edit is broken        | mode: Continuous                     | BROKEN          | OLD_STREAM                          |          |          | STALLED SyntaxError
            an edit is undone         | mode: Continuous                     | RAN_NEW, VALID  | OLD_STREAM                          |          | Change   | RECONCILING Pending
            the edit waits            | mode: Continuous, runOnChange: false | VALID           | OLD_STREAM                          |          |          | READY Validated
            no longer continuous      |                                      |                 | OLD_STREAM                          |          | validate | RECONCILING Pending
            a refresh has ended       | mode: Continuous                     | RAN_NEW         |                                     |          | Resume   | RECONCILING Pending
            continuous, but not asked | mode: Continuous, runOnChange: false | RAN_OLD, VALID  |                                     |          |          | READY Validated
            """)
    void decides(
            String name,
            String spec,
            String status,
            String openUpdate,
            TriggerCause due,
            String request,
            String standing) {
        var updates = openUpdate == null
                ? List.<PipelineUpdate>of()
                : List.of(Manifests.read(
                        "{metadata: {name: open}, spec: {pipelineRef: {name: shop}}, status: {" + expand(openUpdate)
                                + "}}",
                        PipelineUpdate.class));
        var reconciliation = new Reconciliation(
                Manifests.pipeline("shop", expand(spec)),
                Manifests.read("{" + expand(status) + "}", PipelineStatus.class),
                new Definition("new", Map.of(), Map.of(), Map.of(), List.of(), null, null, true),
                new UpdateQueue(updates),
                List.of(),
                new ReconcileTimer(Instant.EPOCH));

        var decided = Triggers.decide(reconciliation, due)
                .map(made -> made.validateOnly() ? "validate" : made.cause().name());
        var health = Readiness.of(reconciliation, null);

        assertThat(decided).isEqualTo(Optional.ofNullable(request));
        assertThat(health.kind() + " " + health.reason()).isEqualTo(standing);
    }

    private static String expand(String text) {
        return text == null
                ? ""
                : Pattern.compile("\\b[A-Z_]{5,}\\b").matcher(text).replaceAll(word -> SHORTHAND.get(word.group()));
    }
}
