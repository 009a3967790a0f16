package dev.millrace.operator.update;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.Manifests;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.reconciliation.UpdateQueue;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryTest {
    @Test
    void keepsTheNewestOfAThousand() {
        var updates = IntStream.rangeClosed(1, 1000)
                .mapToObj(n -> Manifests.read(
                        "{metadata: {name: u%d, labels: {app.kubernetes.io/managed-by: %s}}, status: {state: Completed, queueNumber: %d, completionTime: '%s'}}"
                                .formatted(n, n == 1 ? "argocd" : "millrace", n, Instant.ofEpochMilli(n * 500L)),
                        PipelineUpdate.class))
                .collect(Collectors.toList());
        var reconciliation = new Reconciliation(
                Manifests.pipeline("shop", "historyLimit: 3"), null, null, new UpdateQueue(updates), List.of(), null);

        updates.removeAll(History.expired(reconciliation));

        assertThat(updates).extracting(Names::of).containsExactly("u1", "u998", "u999", "u1000");
    }
}
