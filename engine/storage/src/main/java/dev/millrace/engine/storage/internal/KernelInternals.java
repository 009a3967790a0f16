package dev.millrace.engine.storage.internal;

import io.delta.kernel.Snapshot;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.utils.CloseableIterator;
import java.util.List;
import java.util.Optional;

/** What Delta Kernel offers only in its internal classes. */
public final class KernelInternals {
    private KernelInternals() {}

    /** The table's schema as the log has it. */
    public static String schemaJson(Snapshot snapshot) {
        return ((SnapshotImpl) snapshot).getMetadata().getSchemaString();
    }

    /** What a stream knows the table by. */
    public static String id(Snapshot snapshot) {
        return ((SnapshotImpl) snapshot).getMetadata().getId();
    }

    /** Whether a commit has set this transaction identifier. */
    public static boolean hasMark(Engine engine, Snapshot snapshot, String key) {
        return ((SnapshotImpl) snapshot)
                .getLatestTransactionVersion(engine, key)
                .isPresent();
    }

    public static Optional<String> comment(Snapshot snapshot) {
        return ((SnapshotImpl) snapshot).getMetadata().getDescription();
    }

    public static ColumnVector vectorOf(List<String> texts) {
        return VectorUtils.buildColumnVector(texts, StringType.STRING);
    }

    public static <T> CloseableIterator<T> only(T element) {
        return Utils.singletonCloseableIterator(element);
    }
}
