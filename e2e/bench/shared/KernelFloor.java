import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StorageSettings;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The least that push ingest has to do: rows in memory are parsed and committed, by Delta Kernel with no Spark. */
final class KernelFloor {
    private static final int ROWS = 1000;
    private static final int REQUESTS_IN_A_FILE = 100;
    private static final StructType SCHEMA = DataTypeJsonSerDe.deserializeStructType(
            org.apache.spark.sql.types.StructType.fromDDL(Clicks.COLUMNS).json());

    private final Clicks clicks;
    private final String table;
    private final Engine engine;
    private long requests;

    KernelFloor(Clicks clicks, Path table) {
        this.clicks = clicks;
        this.table = table.toString();
        this.engine = DefaultEngine.create(Storage.at(this.table, StorageSettings.hadoop(Map.of())).hadoop());
        TableManager.buildCreateTableTransaction(this.table, SCHEMA, "floor").build(engine).commit(engine, CloseableIterable.emptyIterable());
    }

    long rows() {
        return requests * ROWS;
    }

    /** Commits one file for each thread, again and again for about so long. */
    double megabytesPerSecond(int threads, int seconds) {
        long before = rows();
        double spent = 0;
        while (spent < seconds) {
            spent += Timings.seconds(() -> commit(threads));
        }
        return (rows() - before) * Clicks.ROW_BYTES / 1e6 / spent;
    }

    private void commit(int files) {
        Transaction transaction = TableManager.loadSnapshot(table).build(engine).buildUpdateTableTransaction("floor", Operation.WRITE).build(engine);
        Row state = transaction.getTransactionState(engine);
        List<Row> added = IntStream.range(0, files).parallel()
                .mapToObj(file -> write(state, requests + (long) file * REQUESTS_IN_A_FILE))
                .flatMap(List::stream)
                .toList();
        transaction.commit(engine, CloseableIterable.inMemoryIterable(Utils.toCloseableIterator(added.iterator())));
        requests += (long) files * REQUESTS_IN_A_FILE;
    }

    private List<Row> write(Row state, long first) {
        byte[] body = new byte[ROWS * Clicks.ROW_BYTES];
        var batches = Utils.toCloseableIterator(LongStream.range(first, first + REQUESTS_IN_A_FILE).iterator()).map(request -> parse(body, request));
        DataWriteContext context = Transaction.getWriteContext(engine, state, Map.of());
        try {
            var files = engine.getParquetHandler().writeParquetFiles(
                    context.getTargetDirectory(), Transaction.transformLogicalData(engine, state, batches, Map.of()), context.getStatisticsColumns());
            return Transaction.generateAppendActions(engine, state, files, context).toInMemoryList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private FilteredColumnarBatch parse(byte[] body, long request) {
        clicks.fill(body, request);
        List<String> lines = new ArrayList<>(ROWS);
        for (int start = 0; start < body.length; start += Clicks.ROW_BYTES) {
            lines.add(new String(body, start, Clicks.ROW_BYTES, StandardCharsets.UTF_8));
        }
        return new FilteredColumnarBatch(
                engine.getJsonHandler().parseJson(VectorUtils.buildColumnVector(lines, StringType.STRING), SCHEMA, Optional.empty()), Optional.empty());
    }
}
