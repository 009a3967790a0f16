package dev.millrace.runner.table;

import dev.millrace.runner.graph.FlowId;
import dev.millrace.runner.protection.MaskedCopies;
import dev.millrace.runner.storage.TableName;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What an update will do before its flows run. Until then its validation plans as if that had been done. */
public final class Pending {
    private final Set<TableName> adoptions = ConcurrentHashMap.newKeySet();
    private final Set<FlowId> restarts = ConcurrentHashMap.newKeySet();
    private final MaskedCopies copies = new MaskedCopies();

    /** Where its flows will write copies of masked values. */
    public MaskedCopies copies() {
        return copies;
    }

    /** Tables that are not the pipeline's yet. They count as missing. */
    public Set<TableName> adoptions() {
        return adoptions;
    }

    /** Flows whose checkpoints no longer count. */
    public Set<FlowId> restarts() {
        return restarts;
    }
}
