package dev.millrace.connector.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connector.contract.SourceContract;
import dev.millrace.engine.execution.Lake;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class PollingSourceTest extends SourceContract {
    private final String name = UUID.randomUUID().toString();
    private final QueueConnector.Queue queue =
            QueueConnector.QUEUES.computeIfAbsent(name, any -> new QueueConnector.Queue());

    @Override
    protected Map<String, Object> flow() {
        return source("queue", Map.of("name", name));
    }

    @Override
    protected void add(Map<String, String> row) {
        queue.add(row);
    }

    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return source("queue", Map.of("name", secretReference));
    }

    @Test
    void sqlTakesAllPagesAndAFieldThatComesAfterThePlan() {
        List.of("1", "2", "3").forEach(id -> queue.add(Map.of("id", id)));
        queue.beforePoll = () -> {
            queue.add(Map.of("id", "4", "note", "late"));
            queue.beforePoll = () -> {};
        };
        Lake lake = new Lake(storage());

        assertThat(lake.run(sql("name")).problems()).isEmpty();

        assertThat(lake.read("t").orderBy("id").collectAsList())
                .map(Object::toString)
                .containsExactly("[1,null]", "[2,null]", "[3,null]", "[4,late]");
        assertThat(queue.waiting).isEmpty();
        assertThat(FileUtils.listFiles(
                        storage().resolve("pipelines/default/test/checkpoints").toFile(),
                        new String[] {"parquet"},
                        true))
                .isEmpty();
    }

    @Test
    void aConnectorThatStaysAtItsPositionIsStopped() {
        queue.staysInPlace = true;
        List.of("1", "2", "3").forEach(id -> queue.add(Map.of("id", id)));
        Lake lake = new Lake(storage());

        assertThat(lake.run(sql("name")).reason()).isEqualTo(Reason.RowsWouldRepeat);

        assertThat(lake.read("t").count()).isEqualTo(2);
    }

    @Test
    void aMisspeltConnectorOrOptionIsNamed() {
        Lake lake = new Lake(storage());
        assertThat(lake.run(sql("nmae")).message()).contains("read_queue has no option nmae", "Did you mean name");
        assertThat(lake.run(sql("name").replace("read_queue", "read_queu")).message())
                .contains("There is no connector for read_queu", "Did you mean read_queue");
    }

    private String sql(String option) {
        return "CREATE OR REFRESH STREAMING TABLE t AS SELECT * FROM STREAM read_queue(%s => '%s')"
                .formatted(option, name);
    }
}
