package dev.millrace.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Condition;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.pod.PodStates;
import dev.millrace.operator.reconciliation.UpdateOutcomes;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Reason;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever users, pods and the operator do in between, a sound last edit ends Ready, and then all is quiet. */
@Tag("slow")
class RandomLifecycleTest extends OperatorCase {
    private static final int STEPS = 60;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void settlesAfterAnySequenceOfEvents(int seed) throws InterruptedException {
        var random = new Random(seed);
        driver.onSubmit = RandomLifecycleTest::behave;
        apply("historyLimit: 2, mode: " + (seed % 2 == 0 ? "Continuous" : "Triggered"));
        for (int step = 0; step < STEPS; step++) {
            try {
                disturb(random, step);
            } catch (KubernetesClientException e) {
                assertThat(e.getCode())
                        .as("what was picked has just been removed")
                        .isEqualTo(404);
            }
            Thread.sleep(random.nextInt(200));
        }

        edit("suspend", "false");
        editSql("last");

        eventually(() -> {
            assertThat(status().holds(Condition.READY))
                    .as(status().conditions.toString())
                    .isTrue();
            assertThat(driver.runs).last().extracting(FakeDriver.Run::sql).isEqualTo("last");
            assertThat(status().appliedDefinitionHash).isEqualTo(status().definitionHash);
            assertThat(updates())
                    .allMatch(update -> Updates.isFinal(update)
                            || (Updates.isStream(update) && UpdateOutcomes.allFlowsRun(update.getStatus())));
            assertThat(pods()).filteredOn(PodStates::isRunning).hasSizeLessThanOrEqualTo(1);
        });
        steadily(() -> {
            var calls = List.copyOf(api.calls);
            api.calls.clear();
            assertThat(calls).isEmpty();
        });
    }

    private void disturb(Random random, int step) {
        switch (random.nextInt(12)) {
            case 0, 1 -> editSql("v" + step);
            case 2 -> editSql("broken" + step);
            case 3 -> edit("suspend", String.valueOf(random.nextInt(3) == 0));
            case 4 -> edit("development", String.valueOf(random.nextBoolean()));
            case 5 -> edit("mode", random.nextBoolean() ? "Continuous" : "Triggered");
            case 6 -> edit("compute", "{driver: {memory: " + (2 + random.nextInt(2)) + "Gi}}");
            case 7 ->
                request(
                        "manual-" + step,
                        List.of("", "refresh: [a]", "fullRefreshAll: true", "validateOnly: true")
                                .get(random.nextInt(4)));
            case 8 ->
                pick(updates(), random)
                        .ifPresent(update -> edit(PipelineUpdate.class, Names.of(update), "cancel", "true"));
            case 9 ->
                pick(updates(), random)
                        .ifPresent(update -> client.resource(update).delete());
            case 10 ->
                pick(pods(), random).ifPresent(pod -> client.resource(pod).delete());
            default -> restart();
        }
    }

    private static <T> Optional<T> pick(List<T> items, Random random) {
        return items.stream().skip(random.nextInt(Math.max(1, items.size()))).findFirst();
    }

    private static void behave(FakeDriver.Run run) {
        var request = run.request;
        boolean streams = request.pipeline().spec().mode() == PipelineSpec.Mode.Continuous
                && request.selection().equals(UpdateRequest.Selection.ALL)
                && !request.validateOnly();
        if (run.sql().startsWith("broken")) {
            run.fail(Reason.SyntaxError);
        } else if (streams) {
            run.run();
        } else {
            run.complete();
        }
    }
}
