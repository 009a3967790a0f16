package dev.millrace.operator.reconciliation;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Updates;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A Pipeline's updates in the order in which they run, kept current as a reconciliation writes them. */
public final class UpdateQueue {
    /** Creation times have whole seconds, so among those not yet numbered the resource version breaks ties. */
    private static final Comparator<PipelineUpdate> ORDER = Comparator.<PipelineUpdate>comparingLong(
                    update -> update.getStatus().queueNumber == 0 ? Long.MAX_VALUE : update.getStatus().queueNumber)
            .thenComparing(update -> Instant.parse(update.getMetadata().getCreationTimestamp()))
            .thenComparingInt(
                    update -> update.getMetadata().getResourceVersion().length())
            .thenComparing(update -> update.getMetadata().getResourceVersion());

    private final Map<String, PipelineUpdate> updates = new LinkedHashMap<>();

    public UpdateQueue(List<PipelineUpdate> unordered) {
        unordered.stream().sorted(ORDER).forEach(this::put);
    }

    public void put(PipelineUpdate update) {
        updates.put(Names.of(update), update);
    }

    public boolean has(String name) {
        return updates.containsKey(name);
    }

    public List<PipelineUpdate> all() {
        return List.copyOf(updates.values());
    }

    public List<PipelineUpdate> open() {
        return updates.values().stream()
                .filter(update -> !Updates.isFinal(update))
                .toList();
    }

    /** The open updates that write. */
    public List<PipelineUpdate> runs() {
        return open().stream().filter(update -> !Updates.validates(update)).toList();
    }

    public Optional<PipelineUpdate> current() {
        return runs().stream().findFirst().or(() -> open().stream().findFirst());
    }

    public Optional<PipelineUpdate> stream() {
        return runs().stream().findFirst().filter(Updates::isStream);
    }

    /** The update that writes next after this one. */
    public Optional<PipelineUpdate> successor(PipelineUpdate update) {
        return runs().stream()
                .filter(other -> isAfter(other, update) && !Updates.isCanceled(other))
                .findFirst();
    }

    /**
     * The update that this one waits for. There is one line, with two exceptions: validations have a line of their own
     * while a stream runs, which never ends; and they pass the updates that a suspension holds back.
     */
    public Optional<PipelineUpdate> ahead(PipelineUpdate update, boolean suspended) {
        boolean validates = Updates.validates(update);
        boolean ownLine = validates && stream().isPresent();
        return open().stream()
                .filter(other -> !Names.of(other).equals(Names.of(update)))
                .filter(other -> isAfter(update, other) || !Updates.isQueued(other))
                .filter(other -> {
                    if (Updates.validates(other)) {
                        return validates
                                || !(other.getStatus().beside || stream().isPresent());
                    }
                    return !ownLine && !(validates && suspended && Updates.isQueued(other));
                })
                .findFirst();
    }

    private static boolean isAfter(PipelineUpdate later, PipelineUpdate earlier) {
        return later.getStatus().queueNumber > earlier.getStatus().queueNumber;
    }
}
