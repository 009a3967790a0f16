package dev.millrace.connector.api;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArraySet;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** A queue in memory that drops what is acknowledged, and gives at most two rows at a time. */
public final class QueueConnector implements SourceProvider {
    static final Map<String, Queue> QUEUES = new ConcurrentHashMap<>();

    static final class Queue {
        final NavigableMap<Integer, Map<String, String>> waiting = new ConcurrentSkipListMap<>();
        final Set<String> fields = new CopyOnWriteArraySet<>(Set.of("id"));
        volatile Runnable beforePoll = () -> {};
        volatile boolean staysInPlace;
        volatile boolean promisesMore;
        volatile boolean refusesAcknowledgement;

        void add(Map<String, String> row) {
            fields.addAll(row.keySet());
            waiting.put(Integer.valueOf(row.get("id")), row);
        }
    }

    @Override
    public String name() {
        return "queue";
    }

    @Override
    public Source source(SourceRequest request) {
        request.allowOnly("name");
        return new Read(request.required("name"));
    }

    private record Read(String name) implements QueueSource {
        @Override
        public String identity() {
            return "queue[" + name + "]";
        }

        @Override
        public StructType columns(ReadContext context) throws IOException {
            return StructType.fromDDL(String.join(" STRING, ", queue(context).fields) + " STRING");
        }

        @Override
        public Page poll(ReadContext context, String position) throws IOException {
            Queue queue = queue(context);
            queue.beforePoll.run();
            String from = Objects.requireNonNullElse(position, "0");
            var rest = queue.waiting.tailMap(Integer.valueOf(from), false).values();
            var taken = rest.stream().limit(2).toList();
            // It passes over a row with the field "skip".
            List<Row> rows = taken.stream()
                    .filter(row -> !row.containsKey("skip"))
                    .map(row -> RowFactory.create(
                            queue.fields.stream().map(row::get).toArray()))
                    .toList();
            String end = taken.isEmpty() ? from : taken.get(taken.size() - 1).get("id");
            return new Page(
                    columns(context), rows, queue.staysInPlace ? "0" : end, rest.size() > 2 || queue.promisesMore);
        }

        @Override
        public void acknowledge(ReadContext context, String position) throws IOException {
            if (queue(context).refusesAcknowledgement) {
                throw new IOException("Not now");
            }
            queue(context).waiting.headMap(Integer.valueOf(position), true).clear();
        }

        private Queue queue(ReadContext context) throws IOException {
            String real = context.withSecrets(Map.of("name", name)).get("name");
            return Optional.ofNullable(QUEUES.get(real))
                    .orElseThrow(() -> new IOException("There is no queue " + real));
        }
    }
}
