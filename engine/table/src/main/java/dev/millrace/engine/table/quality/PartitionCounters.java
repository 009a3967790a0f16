package dev.millrace.engine.table.quality;

import java.util.Arrays;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.util.AccumulatorV2;
import org.jspecify.annotations.Nullable;

/**
 * Counters that stay exact when Spark computes a partition twice, as it does to sample for a sort or after losing an
 * executor: each partition's counts replace its earlier ones, where a plain accumulator would add them.
 */
public final class PartitionCounters extends AccumulatorV2<Integer, long[]> {
    private static final long serialVersionUID = 1L;

    private final int size;
    private final ConcurrentHashMap<Integer, long[]> byPartition = new ConcurrentHashMap<>();
    private transient long @Nullable [] ofThisTask;

    public PartitionCounters(int size) {
        this.size = size;
    }

    @Override
    public void add(Integer counter) {
        if (ofThisTask == null) {
            ofThisTask = new long[size];
            byPartition.put(TaskContext.getPartitionId(), ofThisTask);
        }
        ofThisTask[counter]++;
    }

    @Override
    public void merge(AccumulatorV2<Integer, long[]> other) {
        byPartition.putAll(((PartitionCounters) other).byPartition);
    }

    @Override
    public long[] value() {
        long[] sums = new long[size];
        byPartition.values().forEach(counts -> Arrays.setAll(sums, i -> sums[i] + counts[i]));
        return sums;
    }

    @Override
    public boolean isZero() {
        return byPartition.isEmpty();
    }

    @Override
    public PartitionCounters copy() {
        PartitionCounters copy = new PartitionCounters(size);
        copy.merge(this);
        return copy;
    }

    @Override
    public void reset() {
        byPartition.clear();
        ofThisTask = null;
    }
}
