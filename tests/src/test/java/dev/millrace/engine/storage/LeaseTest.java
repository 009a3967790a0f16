package dev.millrace.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.engine.storage.LeaseFiles.Holder;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LeaseTest {
    private static final Duration SHORT = Duration.ofMillis(1500);

    @TempDir
    Path folder;

    private final List<Problem> lost = new CopyOnWriteArrayList<>();

    Storage storage() {
        return Storage.at(folder.toString(), new Configuration());
    }

    Map<String, String> environment() {
        return Map.of();
    }

    private PipelineFolder pipeline() {
        return storage().pipeline("shop", "orders");
    }

    private Lease acquire(String owner) {
        return Lease.acquire(storage(), pipeline(), owner, lost::add);
    }

    private Lease acquireShort() {
        return Lease.acquire(storage(), pipeline(), "", lost::add, SHORT);
    }

    @Test
    void refusesASecondRunUntilTheFirstEnds() {
        Lease first = acquire("uid-1");
        assertThatThrownBy(() -> acquire("")).hasMessageContainingAll("shop/orders is already running", "uid-1");
        assertThatThrownBy(() -> acquire("uid-2")).hasMessageContaining("already running");
        first.close();

        assertThatThrownBy(first::check).hasMessageContaining("released");
        acquire("").close();
        assertThat(lost).isEmpty();
    }

    @Test
    void theSameOwnerTakesOverAndTheOldHolderIsStopped() {
        Lease old = acquire("uid-1");
        try (Lease successor = acquire("uid-1")) {
            assertThatThrownBy(old::check).hasMessageContaining("it was taken by");
            assertThatThrownBy(old::check).hasMessageContaining("it was taken by");
            old.close();

            successor.check();
            assertThatThrownBy(() -> acquire("")).hasMessageContaining("already running");
            assertThat(lost).extracting(Problem::reason).containsExactly(Reason.LeaseLost);
        }
    }

    @Test
    void aHolderLearnsOfItsLossWithoutAsking() {
        Lease lease = acquireShort();
        acquireFromAnotherMachine(2);
        await().until(() -> !lost.isEmpty());
        lease.close();
        assertThat(lost).extracting(Problem::reason).containsExactly(Reason.LeaseLost);
    }

    @Test
    void aSilentHolderOnAnotherMachineExpires() {
        acquireFromAnotherMachine(7);
        assertThatThrownBy(() -> acquire("")).hasMessageContaining("1@elsewhere");

        await().atMost(Duration.ofSeconds(30))
                .ignoreException(ProblemException.class)
                .untilAsserted(() -> acquireShort().close());
        assertThat(storage().files().list(pipeline().lease()))
                .extracting(file -> file.getName())
                .containsExactly("8.json");
    }

    @Test
    void ofManyAtOnceOneWins() throws Exception {
        var start = new CyclicBarrier(6);
        Callable<Optional<Lease>> claim = () -> {
            start.await();
            try {
                return Optional.of(acquire(""));
            } catch (ProblemException e) {
                assertThat(e.problem().reason()).isEqualTo(Reason.LeaseHeld);
                return Optional.empty();
            }
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        for (int round = 0; round < 5; round++) {
            var winners = new ArrayList<Lease>();
            for (var outcome : threads.invokeAll(Collections.nCopies(6, claim))) {
                outcome.get().ifPresent(winners::add);
            }
            assertThat(winners).hasSize(1);
            winners.get(0).close();
        }
        threads.shutdown();
    }

    @Test
    @Tag("slow")
    void aHolderThatRenewsOutlastsItsTerm() throws InterruptedException {
        Duration term = Duration.ofSeconds(6);
        try (Lease lease = Lease.acquire(storage(), pipeline(), "", lost::add, term)) {
            Thread.sleep(term.plusSeconds(1).toMillis());
            assertThatThrownBy(() -> Lease.acquire(storage(), pipeline(), "", lost::add, term))
                    .hasMessageContaining("already running");
            lease.check();
        }
    }

    @Test
    void aHolderThatCannotRenewGivesUp() {
        Lease lease = acquireShort();
        storage().files().write(new org.apache.hadoop.fs.Path(pipeline().lease(), "2.json"), "unreadable");
        await().until(() -> !lost.isEmpty());
        assertThatThrownBy(lease::check).hasMessageContaining("could not be renewed");
        lease.close();
    }

    @Test
    void aKilledHolderOnThisMachineFreesItAtOnce() throws IOException {
        try (var child =
                new ChildJvm(Holding.class, environment(), storage().root().toString())) {
            child.await("held");
            assertThatThrownBy(() -> acquire("")).hasMessageContaining("already running");
        }
        try (Lease lease = acquire("")) {
            lease.check();
        }
    }

    private void acquireFromAnotherMachine(long epoch) {
        var holder = new Holder(epoch, UUID.randomUUID(), "", "1@elsewhere", 0, false);
        assertThat(new LeaseFiles(storage().files(), pipeline().lease()).claim(holder))
                .isTrue();
    }

    static final class Holding {
        private Holding() {}

        public static void main(String[] arguments) throws IOException {
            Storage storage = Storage.at(arguments[0], new Configuration());
            Lease.acquire(storage, storage.pipeline("shop", "orders"), "", problem -> {});
            ChildJvm.pause("held");
        }
    }
}
