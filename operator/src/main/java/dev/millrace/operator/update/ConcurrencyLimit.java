package dev.millrace.operator.update;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.cluster.Updates;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.settings.Settings;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps the number of Pipelines that update at once under the limits, first come, first served. A Pipeline that waits
 * for its own namespace's limit does not hold up other namespaces.
 */
public final class ConcurrencyLimit {
    private final int total;
    private final int perNamespace;
    private final Consumer<ResourceID> wake;
    private final Supplier<Stream<ResourceID>> alreadyRunning;
    private final Set<ResourceID> holders = new HashSet<>();
    private final Map<ResourceID, Instant> waiting = new LinkedHashMap<>();
    private final Set<ResourceID> asked = new HashSet<>();
    private boolean seeded;

    /** {@code alreadyRunning} is read on first use, which is after this replica has become the leader. */
    ConcurrencyLimit(
            int total, int perNamespace, Supplier<Stream<ResourceID>> alreadyRunning, Consumer<ResourceID> wake) {
        this.total = total == 0 ? Integer.MAX_VALUE : total;
        this.perNamespace = perNamespace == 0 ? Integer.MAX_VALUE : perNamespace;
        this.alreadyRunning = alreadyRunning;
        this.wake = wake;
    }

    public static ConcurrencyLimit over(Cluster cluster, Settings settings) {
        return new ConcurrencyLimit(
                settings.maxUpdates(),
                settings.maxUpdatesPerNamespace(),
                () -> cluster.all(PipelineUpdate.class)
                        .filter(update -> needsPlace(update) && update.getStatus().attempt > 0)
                        .map(Cluster::pipelineOf)
                        .filter(id -> cluster.pipeline(id)
                                .filter(pipeline -> !pipeline.isMarkedForDeletion())
                                .isPresent()),
                cluster::wake);
    }

    synchronized boolean admit(ResourceID pipeline, Instant since) {
        if (!seeded) {
            alreadyRunning.get().forEach(holders::add);
            seeded = true;
        }
        asked.add(pipeline);
        if (!holders.contains(pipeline)) {
            waiting.putIfAbsent(pipeline, since);
            if (nextInLine().contains(pipeline)) {
                waiting.remove(pipeline);
                holders.add(pipeline);
            }
        }
        return holders.contains(pipeline);
    }

    /** Ends a reconciliation: a Pipeline gives up a place that it does not use, and its turn if it has not asked again. */
    public void settle(Reconciliation reconciliation) {
        boolean uses = reconciliation.queue().open().stream().anyMatch(ConcurrencyLimit::needsPlace);
        List<ResourceID> next;
        synchronized (this) {
            boolean stillWaits = asked.remove(reconciliation.id());
            boolean freed = (!uses && holders.remove(reconciliation.id()))
                    || (!stillWaits && waiting.remove(reconciliation.id()) != null);
            next = freed ? nextInLine() : List.of();
        }
        next.forEach(wake);
    }

    public void leave(ResourceID pipeline) {
        List<ResourceID> next;
        synchronized (this) {
            holders.remove(pipeline);
            waiting.remove(pipeline);
            asked.remove(pipeline);
            next = nextInLine();
        }
        next.forEach(wake);
    }

    /** A stream keeps its place through restarts, since the next free one may never come. */
    private static boolean needsPlace(PipelineUpdate update) {
        return !Updates.isFinal(update)
                && !update.getStatus().beside
                && (!Updates.isQueued(update) || Updates.isStream(update));
    }

    private List<ResourceID> nextInLine() {
        var used = new HashMap<Optional<String>, Integer>();
        holders.forEach(holder -> used.merge(holder.getNamespace(), 1, Integer::sum));
        return waiting.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .filter(pipeline -> used.merge(pipeline.getNamespace(), 1, Integer::sum) <= perNamespace)
                .limit(Math.max(0, total - holders.size()))
                .toList();
    }
}
