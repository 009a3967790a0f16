package dev.millrace.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Sessions;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Owners are read by Delta Kernel, which must keep up with what Spark can write. */
@Tag("slow")
class StoredTableTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "(v VARIANT, t TIMESTAMP_NTZ, c VARCHAR(3), g INT GENERATED ALWAYS AS (length(c))) TBLPROPERTIES (%s)",
                "(`a b` INT) CLUSTER BY (`a b`) TBLPROPERTIES (%s, delta.columnMapping.mode = 'name', delta.enableTypeWidening = true)",
                "(a INT) TBLPROPERTIES (%s, delta.enableDeletionVectors = true, delta.enableRowTracking = true, delta.checkpointPolicy = 'v2')",
                "TBLPROPERTIES (%s) AS SELECT 1 AS a, NULL AS nothing"
            })
    void readsTheOwnerOfAnyTable(String clauses, @TempDir Path folder) {
        Sessions.start(Map.of())
                .sql("CREATE TABLE delta.`" + folder + "` " + clauses.formatted("millrace.pipeline = 'shop/orders'"));
        Storage storage = Storage.at(folder.toString(), new Configuration());
        assertThat(StoredTable.at(storage, storage.root()).flatMap(StoredTable::owner))
                .contains("shop/orders");
    }
}
