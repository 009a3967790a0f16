package dev.millrace.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.execution.Sessions;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.spark.Scala;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.storage.LogStore;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two processes write to one table at once, with no lease between them. */
@Tag("slow")
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TwoWritersTest {
    private static final int VERSIONS = 50;
    private static final int APPENDS = 6;

    @TempDir
    java.nio.file.Path folder;

    @Test
    void loseNoCommitOnDisk() throws IOException {
        race(folder.toString(), Map.of());
    }

    @Test
    void loseNoCommitOnS3() throws IOException {
        try (var s3 = new SeaweedFs(folder)) {
            race("s3a://lake/race", s3.environment());
        }
    }

    private static void race(String root, Map<String, String> environment) throws IOException {
        try (var a = new ChildJvm(Writer.class, environment, root, "a");
                var b = new ChildJvm(Writer.class, environment, root, "b")) {
            List<ChildJvm> both = List.of(a, b);
            together(both, "ready");
            for (int version = 0; version < VERSIONS; version++) {
                assertThat(together(both, "won ")).as("version %d", version).containsExactlyInAnyOrder("true", "false");
            }
            for (int append = 0; append < APPENDS; append++) {
                together(both, "append");
            }
            together(both, "written");
            assertThat(together(both, "rows ")).containsOnly("%d, of which %1$d differ".formatted(2 * APPENDS));
        }
    }

    /** Waits until both have said this, and lets them go at the same moment. */
    private static List<String> together(List<ChildJvm> writers, String prefix) throws IOException {
        var said = new ArrayList<String>();
        for (ChildJvm writer : writers) {
            said.add(writer.await(prefix));
        }
        for (ChildJvm writer : writers) {
            writer.proceed();
        }
        return said;
    }

    static final class Writer {
        private Writer() {}

        public static void main(String[] arguments) throws Exception {
            SparkSession spark = Sessions.start(Map.of("spark.master", "local[1]", "spark.driver.host", "127.0.0.1"));
            spark.sparkContext().setLogLevel("ERROR");
            Storage storage = Storage.at(arguments[0], spark.sparkContext().hadoopConfiguration());
            storage.initialize();
            String name = arguments[1];
            Path table = storage.table(new TableName("main", "default", "t"));
            if (name.equals("a")) {
                spark.sql("CREATE TABLE delta.`%s` (id STRING)".formatted(table));
            }
            // The store that Delta has chosen, asked for each version by both at once.
            LogStore store = DeltaLog.forTable(
                            (org.apache.spark.sql.classic.SparkSession) spark, new Path(storage.root(), "bare"))
                    .store();
            storage.root().getFileSystem(storage.hadoop()).mkdirs(new Path(storage.root(), "bare"));
            ChildJvm.pause("ready");
            for (int version = 0; version < VERSIONS; version++) {
                ChildJvm.pause("won " + wins(store, storage, new Path(storage.root(), "bare/" + version), name));
            }
            for (int append = 0; append < APPENDS; append++) {
                ChildJvm.pause("append");
                spark.sql("SELECT '%s%d' AS id".formatted(name, append))
                        .write()
                        .mode("append")
                        .save(table.toString());
            }
            ChildJvm.pause("written");
            Dataset<Row> rows = spark.read().load(table.toString());
            ChildJvm.pause("rows %d, of which %d differ"
                    .formatted(rows.count(), rows.distinct().count()));
        }

        private static boolean wins(LogStore store, Storage storage, Path file, String name) {
            try {
                store.write(file, Scala.<String>seq(List.of(name)).iterator(), false, storage.hadoop());
                return true;
            } catch (Exception e) {
                assertThat(e).isInstanceOf(FileAlreadyExistsException.class);
                return false;
            }
        }
    }
}
