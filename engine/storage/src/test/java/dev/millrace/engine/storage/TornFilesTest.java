package dev.millrace.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.millrace.engine.storage.LeaseFiles.Holder;
import io.delta.storage.AzureLogStore;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** State files and the lease, where a write can stop halfway: on ADLS, and on a full disk. */
class TornFilesTest {
    private Storage storage;
    private StateFiles files;
    private AdlsStandIn fs;
    private PipelineFolder pipeline;
    private LeaseFiles stored;

    @BeforeEach
    void open(@TempDir java.nio.file.Path folder) throws IOException {
        storage = AdlsStandIn.storage(folder);
        files = storage.files();
        fs = AdlsStandIn.of(storage);
        pipeline = storage.pipeline("shop", "orders");
        stored = new LeaseFiles(files, pipeline.lease());
    }

    @Test
    void deltasOwnOverwriteTearsAFile() {
        Path file = new Path(storage.root(), "state.json");
        files.write(file, "old");
        dieAfter(1);
        assertThatThrownBy(() -> new AzureLogStore(storage.hadoop())
                        .write(file, List.of("\"new\"").iterator(), true, storage.hadoop()))
                .hasMessage("killed");
        assertThatThrownBy(() -> files.read(file, String.class)).hasMessageContaining("is damaged");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriterThatDiesAtAnyStepLeavesTheOldContentOrTheNew(boolean streamed) {
        List<String> left = new ArrayList<>();
        for (boolean died = true; died; ) {
            Path folder = new Path(storage.root(), "after-" + left.size());
            Path file = new Path(folder, "state.json");
            files.write(file, "old");
            dieAfter(left.size());
            died = catchThrowable(() -> {
                        if (streamed) {
                            files.publish(file, out -> out.write("\"new\"".getBytes(UTF_8)));
                        } else {
                            files.write(file, "new");
                        }
                    })
                    != null;
            fs.before = step -> {};

            left.add(files.read(file, String.class).orElseThrow());
            assertThat(files.list(folder)).containsExactly(file);
            assertThat(files.exists(file)).isTrue();
            assertThat(files.create(file, "rival")).isFalse();
            Path copy = new Path(storage.root(), "copy-" + left.size());
            new FolderCopy(storage, () -> {}).copy(folder, copy);
            assertThat(files.read(new Path(copy, "state.json"), String.class))
                    .isEqualTo(files.read(file, String.class));
            if (streamed) {
                files.deleteTempFiles(folder, Instant.now().plusSeconds(60));
                assertThat(files.exists(file)).isTrue();
                files.write(file, "next");
                assertThat(files.read(file, String.class)).contains("next");
            }
            files.delete(file);
            assertThat(files.read(file, String.class)).isEmpty();
        }
        assertThat(left).containsExactly("old", "old", "old", "old", "old", "new", "new");
    }

    @Test
    void aRivalSeesTheHolderAtEveryStepOfARenewal() {
        try (Lease lease = acquire()) {
            Holder holder = stored.current().orElseThrow();
            List<Holder> seen = new ArrayList<>();
            fs.before = step -> seen.add(stored.current().orElseThrow());
            stored.update(holder.renewed());
            fs.before = step -> {};
            assertThat(seen).containsOnly(holder, holder.renewed());
            lease.check();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"epoch\":7,\"tok"})
    void aTornLeaseIsTakenOver(String content) {
        files.publish(new Path(pipeline.lease(), "7.json"), out -> out.write(content.getBytes(UTF_8)));
        acquire().close();
        assertThat(stored.current().orElseThrow().epoch()).isEqualTo(8);
    }

    @Test
    void aHolderThatEndsOnAFullDiskFreesTheLeaseForAnyMachine() {
        Lease lease = acquire();
        Holder holder = stored.current().orElseThrow();
        fillDisk("write");
        assertThatThrownBy(() -> files.write(pipeline.inventory(), "")).hasMessageContaining("inventory.json is full");
        lease.close();
        assertThat(LivenessLock.hasDied(holder.token())).isFalse();

        assertThatThrownBy(this::acquire).hasMessageContaining("is full (No space left on device)");
        fs.before = step -> {};
        acquire().close();
        assertThat(files.list(pipeline.lease())).extracting(Path::getName).containsExactly("2.json");
    }

    @Test
    void aHolderThatCannotEvenMakeAnEmptyFileFreesItForThisMachine() {
        Lease lease = acquire();
        fillDisk("create");
        lease.close();
        fs.before = step -> {};
        assertThat(stored.isReleased(stored.current().orElseThrow())).isFalse();
        try (Lease next = acquire()) {
            next.check();
        }
    }

    private Lease acquire() {
        return Lease.acquire(storage, pipeline, "", lost -> {});
    }

    private void dieAfter(int steps) {
        AtomicInteger left = new AtomicInteger(steps);
        fs.before = step -> {
            if (left.getAndDecrement() <= 0) {
                throw new IOException("killed");
            }
        };
    }

    private void fillDisk(String refused) {
        fs.before = step -> {
            if (step.equals(refused)) {
                throw new IOException("No space left on device");
            }
        };
    }
}
