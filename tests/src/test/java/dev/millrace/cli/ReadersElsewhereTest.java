package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table's files and log outlast their retention while a stream of another pipeline has yet to read them. */
@Tag("slow")
class ReadersElsewhereTest {
    private static final long LONG_AGO = 1_000_000_000_000L;

    @TempDir
    Path folder;

    private Workspace shop;
    private Workspace away;
    private Path bronze;

    @Test
    void maintenanceWaitsForStoppedReadersInThisRootAndInAnother() throws IOException {
        shop = new Workspace(folder.resolve("shop"));
        away = new Workspace(folder.resolve("away"));
        bronze = shop.folder().resolve("store/tables/main/default/bronze");
        away.write(
                "src/p.sql",
                "CREATE STREAMING TABLE changes AS SELECT id FROM STREAM delta.`%s` WITH (readChangeFeed)"
                        .formatted(bronze));
        load(1);
        catchUp();
        // As a release left it that did not note a pipeline's streams.
        Files.delete(shop.folder().resolve("store/pipelines/shop/reader/streams.json"));

        age();
        Files.writeString(bronze.resolve("_millrace_maintenance.json"), "");
        shop.write("landing/2.json", "{\"id\": 2}\n");
        assertThat(load(3)).doesNotContain("failed");
        age();
        assertThat(owner())
                .contains("was not vacuumed", "main.default.copy", "shop/reader", "main.default.changes")
                .contains("default/local", "_millrace_readers");
        assertThat(files("parquet")).hasSize(4);
        assertThat(commit(0)).exists();

        catchUp();
        assertThat(shop.rows("SELECT id FROM copy ORDER BY id")).containsExactly("[1]", "[2]", "[3]");
        assertThat(away.rows("SELECT id FROM changes ORDER BY id")).containsExactly("[1]", "[2]", "[3]");

        // The reader in the other root is removed, and the one in this root has caught up.
        away.write("src/p.sql", "CREATE MATERIALIZED VIEW other AS SELECT 1 AS n");
        away.succeeds();
        load(4);
        reader();
        List<File> before = files("parquet");
        age();
        assertThat(owner()).doesNotContain("MaintenanceFailed");
        assertThat(before).hasSize(6).filteredOn(File::exists).hasSize(1);
        assertThat(commit(0)).doesNotExist();
        load(5);
        reader();
        assertThat(shop.rows("SELECT count(*), sum(id) FROM copy")).containsExactly("[5,15]");
    }

    private String load(int id) throws IOException {
        shop.write("landing/" + id + ".json", "{\"id\": " + id + "}\n");
        return owner();
    }

    private String owner() throws IOException {
        shop.write("src/p.sql", """
                CREATE STREAMING TABLE bronze TBLPROPERTIES (delta.deletedFileRetentionDuration = 'interval 0 hours',
                  delta.checkpointInterval = 3, delta.enableChangeDataFeed = true)
                AS SELECT id FROM STREAM read_files('${landing}', format => 'json', schema => 'id INT', maxFilesPerTrigger => 1)
                """);
        return shop.succeeds("--pipeline", "shop/owner").all();
    }

    private void reader() throws IOException {
        shop.write("src/p.sql", "CREATE STREAMING TABLE copy AS SELECT id FROM STREAM bronze");
        shop.succeeds("--pipeline", "shop/reader");
    }

    private void catchUp() throws IOException {
        reader();
        away.succeeds();
    }

    /** Makes the table, its files and its commits look years old, days apart, and never maintained. A checkpoint keeps its first age. */
    private void age() throws IOException {
        for (File file : FileUtils.listFiles(bronze.resolve("_delta_log").toFile(), null, false)) {
            if (file.getName().matches("\\d+\\.(json|crc)")) {
                Files.writeString(
                        file.toPath(),
                        Files.readString(file.toPath()).replaceAll("\"createdTime\":\\d+", "\"createdTime\":1"));
            }
            if (file.getName().startsWith("0")) {
                long version = Long.parseLong(file.getName().substring(0, 20));
                assertThat(file.setLastModified(LONG_AGO + version * 2 * 86_400_000))
                        .isTrue();
            }
        }
        files("parquet")
                .forEach(file -> assertThat(file.setLastModified(LONG_AGO)).isTrue());
        Files.deleteIfExists(bronze.resolve("_millrace_maintenance.json"));
        Files.delete(shop.folder().resolve("store/pipelines/shop/owner/state/~rest.json"));
        DeltaLog.clearCache();
    }

    private List<File> files(String ending) {
        return List.copyOf(FileUtils.listFiles(bronze.toFile(), new String[] {ending}, false));
    }

    private Path commit(int version) {
        return bronze.resolve("_delta_log/%020d.json".formatted(version));
    }
}
