package dev.millrace.engine.maintenance;

import static dev.millrace.api.PipelineSpec.RemovedDatasets.Drop;
import static dev.millrace.api.PipelineSpec.RemovedDatasets.Retain;
import static dev.millrace.engine.maintenance.Lake.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.PipelineSpec.RemovedDatasets;
import dev.millrace.engine.maintenance.Inventory.Kind;
import dev.millrace.engine.maintenance.Inventory.Owned;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.storage.Lease;
import dev.millrace.report.Problem;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InventoryTest {
    private static final String US = "shop/orders";
    private static final Instant START = Instant.parse("2026-03-01T00:00:00Z");
    private static final Owned A = new Owned(name("a"), Kind.Table);
    private static final Owned B = new Owned(name("b"), Kind.Table);

    private Lake lake;

    @BeforeEach
    void makeLake(@TempDir java.nio.file.Path folder) {
        lake = new Lake(folder);
    }

    private Inventory on(int day) {
        return new Inventory(
                lake.catalogs, lake.pipeline, Clock.fixed(START.plus(Duration.ofDays(day)), ZoneOffset.UTC));
    }

    private List<String> update(int day, RemovedDatasets policy, Owned... declared) {
        on(day).record(List.of(declared), () -> {});
        return on(day).sweep(policy, () -> {}).stream().map(Problem::message).toList();
    }

    @Test
    void retainKeepsARemovedTableForEver() throws IOException {
        update(0, Retain, A);
        Path table = lake.table("a", US);
        assertThat(Inventory.listsAsRemoved(lake.storage, US, A.name())).isFalse();
        update(1, Retain);

        assertThat(update(999, Retain)).singleElement().asString().contains("main.default.a", "is kept");
        assertThat(lake.has(table)).isTrue();
        assertThat(Inventory.listsAsRemoved(lake.storage, US, A.name())).isTrue();
    }

    @Test
    void dropWaitsSevenDaysAndTakesOnlyThatTablesCheckpoints() throws IOException {
        update(0, Drop, A, B);
        Path a = lake.table("a", US);
        Path b = lake.table("b", US);

        assertThat(update(1, Drop, B)).singleElement().asString().contains("after 2026-03-09T00:00:00Z");
        update(7, Drop, B);
        assertThat(lake.has(a)).isTrue();

        assertThat(update(8, Drop, B)).singleElement().asString().contains("has been dropped");
        assertThat(lake.has(a)).isFalse();
        assertThat(lake.has(b)).isTrue();
        assertThat(lake.storage.files().list(lake.pipeline.checkpoints()))
                .extracting(Path::getName)
                .containsExactly("b");
        assertThat(update(9, Drop, B)).isEmpty();
    }

    @Test
    void aQuarantineIsDroppedOnlyOnceItsTableIsRemovedAndSparesThatOnesCheckpoints() throws IOException {
        update(0, Drop, A, new Owned(name("a_quarantine"), Kind.Table));
        lake.table("a", US);
        Path quarantine = lake.table(lake.catalogs.locate(name("a_quarantine")), US, "a");
        update(1, Drop, A);
        update(8, Drop, A);
        assertThat(lake.has(quarantine)).as("its table is still declared").isTrue();

        update(9, Drop);

        assertThat(lake.has(quarantine)).isFalse();
        assertThat(lake.has(new Path(lake.pipeline.checkpoints(), "a"))).isTrue();
    }

    @Test
    void aTableThatComesBackStartsItsWaitAgain() throws IOException {
        update(0, Drop, A);
        Path table = lake.table("a", US);
        update(1, Drop);
        assertThat(update(6, Drop, A)).isEmpty();
        update(7, Drop);
        update(13, Drop);
        assertThat(lake.has(table)).isTrue();
    }

    @Test
    void neverDropsWhatAnotherPipelineOwns() throws IOException {
        update(0, Drop, A, B);
        Path wonByRival = lake.table("a", "shop/rival");
        lake.table("b", US);
        assertThat(update(1, Drop)).singleElement().asString().contains("main.default.b");
        Path remadeByRival = lake.table("b", "shop/rival");

        assertThat(update(30, Drop)).isEmpty();
        assertThat(List.of(wonByRival, remadeByRival)).allMatch(lake::has);
    }

    @Test
    void aViewGivesWayToATableOfItsNameAtOnce() {
        update(0, Retain, new Owned(name("a"), Kind.View));
        lake.view("a", US);
        assertThat(update(0, Retain, A)).isEmpty();
        assertThat(lake.catalogs.view(name("a"))).isEmpty();
    }

    @Test
    void deletesNothingWithoutTheLease() throws IOException {
        update(0, Drop, A);
        Path table = lake.table("a", US);
        update(1, Drop);
        assertThatThrownBy(() -> on(9).sweep(Drop, () -> {
                    throw new IllegalStateException("lost");
                }))
                .hasMessage("lost");
        assertThat(lake.has(new Path(table, "part-0.parquet"))).isTrue();
    }

    @Test
    void aHalfDeletedTableIsFinishedBeforeItsNameIsUsedAgain() throws IOException {
        Path table = lake.table("a", US);
        var inventory = new StoredInventory(lake.storage, lake.pipeline, () -> {});
        inventory.save(List.of(new InventoryEntry(name("a"), Kind.Table, null, 0L, true, null)));
        lake.storage.files().delete(new Path(table, "_delta_log/00000000000000000000.json"));
        lake.storage.files().write(new Path(table, "_delta_log/00000000000000000001.json"), Map.of());

        assertThat(update(9, Drop, A)).isEmpty();
        assertThat(lake.has(table)).isFalse();
    }

    @Test
    void deletingAPipelineTakesAllThatIsItsOwnAndNothingElse() throws IOException {
        var abroad = new TableName("hr", "default", "people");
        update(
                0,
                Retain,
                A,
                B,
                new Owned(abroad, Kind.Table),
                new Owned(name("p"), Kind.PrivateTable),
                new Owned(name("v"), Kind.View),
                new Owned(name("w"), Kind.View));
        lake.view("v", US);
        lake.view("w", "shop/rival");
        lake.table(lake.pipeline.privateTable(name("p")), US, "p");
        List<Path> ours = List.of(
                lake.table("a", US),
                lake.table(lake.catalogs.locate(abroad), US, "people"),
                lake.storage.view(name("v")),
                lake.pipeline.root());
        List<Path> others =
                List.of(lake.table("b", "shop/rival"), lake.table("c", "other/orders"), lake.storage.view(name("w")));

        Lease running = Lease.acquire(lake.storage, lake.pipeline, "", problem -> {});
        assertThatThrownBy(() -> PipelineDeletion.delete(lake.storage, "shop", "orders", "uid"))
                .hasMessageContaining("already running");
        assertThat(ours).allMatch(lake::has);
        running.close();

        PipelineDeletion.delete(lake.storage, "shop", "orders", "uid");
        PipelineDeletion.delete(lake.storage, "shop", "orders", "uid");
        assertThat(ours).noneMatch(lake::has);
        assertThat(others).allMatch(lake::has);
    }
}
