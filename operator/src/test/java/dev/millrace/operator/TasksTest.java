package dev.millrace.operator;

import static dev.millrace.api.Condition.READY;
import static dev.millrace.api.Condition.RECONCILING;
import static dev.millrace.api.Condition.STALLED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Pipeline;
import dev.millrace.operator.pod.PodRole;
import dev.millrace.protocol.TaskResult;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Git polling and the deletion of data. */
class TasksTest extends OperatorCase {
    private static final String FIRST = "1".repeat(40);
    private static final String SECOND = "2".repeat(40);
    private static final Problem NO_GIT = new Problem(Reason.GitUnavailable, "No answer.", "Check the URL.", null);

    @Test
    void updatesWhenABranchMovesAndGoesOnWhileGitIsDown() {
        apply("sources: [{git: {url: 'https://git.test/shop', interval: 1s}}]");
        awaitCondition(RECONCILING, "WaitingForGit");
        answer(PodRole.GIT, 1, new TaskResult(List.of(FIRST), null));
        assertThat(run(1).request.pipeline().gitCommits()).containsExactly(FIRST);
        run(1).complete();

        answer(PodRole.GIT, 2, new TaskResult(List.of(), NO_GIT));
        eventually(() -> assertThat(status().git.problem()).isEqualTo(NO_GIT));
        awaitCondition(READY, "UpToDate");

        answer(PodRole.GIT, 3, new TaskResult(List.of(SECOND), null));
        run(2);
        assertThat(update("shop-2").gitCommits).containsExactly(SECOND);
        assertThat(pods()).filteredOn(PodRole.GIT::isOf).hasSizeLessThanOrEqualTo(1);
    }

    @Test
    void looksAgainBeforeAnUpdateThatAPersonAsksFor() throws InterruptedException {
        apply("sources: [{git: {url: 'https://git.test/shop'}}]");
        answer(PodRole.GIT, 1, new TaskResult(List.of(FIRST), null));
        run(1).complete();
        // Creation times have whole seconds.
        Thread.sleep(1000);

        request("after-a-push", "");
        answer(PodRole.GIT, 2, new TaskResult(List.of(SECOND), null));

        assertThat(run(2).request)
                .extracting(UpdateRequest::cause, request -> request.pipeline().gitCommits())
                .containsExactly("Manual", List.of(SECOND));
    }

    @Test
    void stallsOnAnUnknownBranchAndNeedsNoLookAtACommit() {
        apply("sources: [{git: {url: 'https://git.test/shop', revision: mian}}]");
        answer(
                PodRole.GIT,
                1,
                new TaskResult(List.of(), new Problem(Reason.SourceNotFound, "No branch mian.", "Use main.", null)));
        awaitCondition(STALLED, "SourceNotFound");

        edit("sources/0/git/revision", "'" + FIRST + "'");
        assertThat(run(1).request.pipeline().gitCommits()).containsExactly(FIRST);
        assertThat(kubelet.created).filteredOn(PodRole.GIT::isOf).hasSize(1);
    }

    @Test
    void keepsDataByDefaultAndWaitsForTheDriverOfADeletedNamesake() {
        apply("mode: Continuous");
        run(1).run();
        kubelet.linger(pod(1));
        resource(Pipeline.class, "shop").delete();
        assertThat(resource(Pipeline.class, "shop").get()).isNull();

        apply("mode: Continuous");
        awaitCondition(STALLED, "DriverStuck");
        kubelet.release(pod(1));

        assertThat(run(2).request.owner()).isNotEqualTo(run(1).request.owner());
        assertThat(kubelet.created).noneMatch(PodRole.DELETE::isOf);
    }

    /** Whether a namesake's first event comes during the deletion's reconciliation is a race, so this tries many times. */
    @Test
    void observesAPipelineThatIsMadeAgainAtOnce() {
        apply("suspend: true");
        for (int round = 0; round < 10; round++) {
            resource(Pipeline.class, "shop").delete();
            apply("suspend: true");
            eventually(
                    () -> assertThat(resource(Pipeline.class, "shop").require().getStatus().conditions)
                            .isNotEmpty());
        }
    }

    @Test
    void deletesDataOnlyOnceTheDriverIsGone() {
        apply("mode: Continuous, deletionPolicy: Delete");
        run(1).run();
        kubelet.linger(pod(1));
        resource(Pipeline.class, "shop").delete();
        steadily(() -> assertThat(kubelet.created).hasSize(1));

        kubelet.release(pod(1));
        answer(PodRole.DELETE, 1, new TaskResult(List.of(), null));

        eventually(() -> assertThat(resource(Pipeline.class, "shop").get()).isNull());
        assertThat(events("Pipeline")).anyMatch(event -> event.startsWith("DataDeleted"));
        assertThat(pods()).isEmpty();
    }

    @Test
    void retriesADeletionAndThenKeepsTheDataAndSaysSo() {
        apply("deletionPolicy: Delete");
        run(1).complete();
        resource(Pipeline.class, "shop").delete();
        answer(
                PodRole.DELETE,
                1,
                new TaskResult(
                        List.of(), new Problem(Reason.StorageUnavailable, "The bucket is away.", "Wait.", null)));

        eventually(() -> assertThat(resource(Pipeline.class, "shop").get()).isNull());
        assertThat(kubelet.created).filteredOn(PodRole.DELETE::isOf).hasSize(2);
        assertThat(events("Pipeline"))
                .anyMatch(event -> event.startsWith("DataKept") && event.contains("The bucket is away."));
    }

    @Test
    void dropsItsFinalizerWithThePolicy() {
        apply("deletionPolicy: Delete");
        eventually(() -> assertThat(resource(Pipeline.class, "shop").require().getFinalizers())
                .hasSize(1));
        edit("deletionPolicy", "Retain");
        eventually(() -> assertThat(resource(Pipeline.class, "shop").require().getFinalizers())
                .isEmpty());
    }

    private void answer(PodRole role, int n, TaskResult result) {
        eventually(() -> assertThat(kubelet.created).filteredOn(role::isOf).hasSizeGreaterThanOrEqualTo(n));
        kubelet.exit(
                kubelet.created.stream().filter(role::isOf).toList().get(n - 1),
                result.problem() == null ? 0 : 1,
                result);
    }
}
