package dev.millrace.engine.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.storage.DeltaLogFiles;
import dev.millrace.engine.storage.FolderCopy;
import dev.millrace.engine.storage.StoredTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who counts as a reader of a table, told from hand-written checkpoints. */
class StreamReadersTest {
    private static final String OWNER = "shop/source";

    @TempDir
    java.nio.file.Path folder;

    private Lake home;
    private Path source;
    private String id;

    @BeforeEach
    void makeSource() throws IOException {
        home = new Lake(folder.resolve("home"));
        source = home.table("source", OWNER);
        id = StoredTable.at(home.storage, source).orElseThrow().id();
    }

    @Test
    void aPositionIsThatOfTheLastCommittedBatch() throws IOException {
        declare(home);
        plan(home, 0, 4, true);
        assertThat(positions()).containsExactly(ReadPosition.start(id));
        commit(home, 0);
        plan(home, 1, 7, false);
        assertThat(positions()).containsExactly(new ReadPosition(id, 4, true, 0));
        commit(home, 1);
        assertThat(positions()).containsExactly(new ReadPosition(id, 7, false, 3));
    }

    @Test
    void aStreamThatWillNotRunAgainIsNoReader() throws IOException {
        declare(home);
        plan(home, 0, 4, false);
        commit(home, 0);
        assertThat(readers()).singleElement().satisfies(reader -> {
            assertThat(reader.pipeline()).isEqualTo("shop/orders");
            assertThat(reader.dataset()).isEqualTo("main.default.copy");
            assertThat(reader.knownFrom()).isEqualTo(checkpoint(home).toString());
        });

        streams(home).declare(List.of());
        assertThat(readers()).as("the flow is removed").isEmpty();
        streams(home).declare(reads());
        assertThat(readers()).hasSize(1);

        home.storage
                .files()
                .write(new Path(home.pipeline.state("copy"), "stream/signature.json"), Map.of("mode", "once"));
        assertThat(readers())
                .as("it runs once, and was stopped between two batches")
                .hasSize(1);
        Path finish = DeltaLogFiles.file(home.catalogs.home(Lake.name("copy")), 1);
        home.storage
                .files()
                .write(finish, Map.of("txn", Map.of("appId", "millrace/copy/stream/finished", "version", 0)));
        assertThat(readers()).as("it has run once").isEmpty();
        home.storage.files().delete(finish);

        home.table(home.catalogs.home(Lake.name("copy")), home.pipeline.id(), "refreshed");
        assertThat(readers()).as("its table has a new generation").isEmpty();
        declare(home);
        new Inventory(home.catalogs, home.pipeline).record(List.of(), () -> {});
        assertThat(readers()).as("its table is removed").isEmpty();
    }

    @Test
    void aPipelineThatOwnsACloneOfTheTableReadsTheClone() throws IOException {
        declare(home, "clone");
        plan(home, 0, 4, false);
        assertThat(readers()).hasSize(1);
        Path clone = home.table("clone", home.pipeline.id());
        java.nio.file.Path log = java.nio.file.Path.of(clone.toUri()).resolve("_delta_log/00000000000000000000.json");
        Files.writeString(log, Files.readString(log).replaceFirst("\"id\":\"[^\"]*", "\"id\":\"" + id));
        assertThat(readers()).isEmpty();
    }

    @Test
    void aReaderInAnotherRootKeepsANoteUntilItIsRemovedOrDeleted() throws IOException {
        Lake away = new Lake(folder.resolve("away"));
        declare(away);
        assertThat(streams(away).declare(reads())).isEmpty();
        assertThat(positions()).containsExactly(ReadPosition.start(id));
        plan(away, 0, 4, false);
        commit(away, 0);
        streams(away).advance(reads());
        assertThat(positions()).containsExactly(new ReadPosition(id, 4, false, 0));
        assertThat(readers().get(0).knownFrom()).startsWith(source + "/_millrace_readers/");

        Path copy = home.catalogs.home(Lake.name("adopted"));
        new FolderCopy(home.storage, () -> {}).copy(source, copy);
        assertThat(new StreamReaders(home.storage).of(copy, id, OWNER)).isEmpty();

        streams(away).declare(List.of());
        assertThat(readers()).isEmpty();
        streams(away).declare(reads());
        assertThat(readers()).hasSize(1);
        PipelineDeletion.delete(away.storage, "shop", "orders", "");
        assertThat(readers()).isEmpty();
    }

    @Test
    void aReaderThatCannotLeaveItsNoteSaysSo() throws IOException {
        Lake away = new Lake(folder.resolve("away"));
        home.storage.files().write(new Path(source, StoredTable.READERS), "in the way");
        assertThat(streams(away).declare(reads())).singleElement().asString().contains("its VACUUM does not wait");
        home.storage.files().delete(new Path(source, StoredTable.READERS));
        assertThat(streams(away).declare(reads())).isEmpty();
        assertThat(readers()).hasSize(1);
    }

    private static void declare(Lake lake, String... others) throws IOException {
        lake.table("copy", lake.pipeline.id());
        new Inventory(lake.catalogs, lake.pipeline)
                .record(
                        com.google.common.collect.Lists.asList("copy", others).stream()
                                .map(name -> new Inventory.Owned(Lake.name(name), Inventory.Kind.Table))
                                .toList(),
                        () -> {});
    }

    private List<StreamRegistry.Read> reads() {
        return List.of(new StreamRegistry.Read(new StreamRegistry.Flow(Lake.name("copy"), "stream"), source, true));
    }

    private static StreamRegistry streams(Lake lake) {
        return new StreamRegistry(lake.storage, lake.pipeline, () -> {});
    }

    private static Path checkpoint(Lake lake) {
        return new Path(lake.pipeline.checkpoints("copy"), "stream");
    }

    private void plan(Lake lake, int batch, long version, boolean snapshot) {
        String offsets = """
                v1
                {"batchWatermarkMs":0}
                -
                {"sourceVersion":1,"reservoirId":"%s","reservoirVersion":%d,"index":-1,"isStartingVersion":%b}
                """.formatted(id, version, snapshot);
        lake.storage
                .files()
                .publish(new Path(checkpoint(lake), "offsets/" + batch), out -> out.write(offsets.getBytes(UTF_8)));
    }

    private static void commit(Lake lake, int batch) {
        lake.storage.files().write(new Path(checkpoint(lake), "commits/" + batch), Map.of());
    }

    private List<StreamReader> readers() {
        return new StreamReaders(home.storage).of(source, id, OWNER);
    }

    private List<ReadPosition> positions() {
        return readers().stream().map(StreamReader::position).toList();
    }
}
