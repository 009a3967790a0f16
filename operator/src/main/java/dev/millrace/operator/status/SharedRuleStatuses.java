package dev.millrace.operator.status;

import dev.millrace.api.Expectation;
import dev.millrace.api.ExpectationSpec;
import dev.millrace.api.ExpectationStatus;
import dev.millrace.api.ExpectationStatus.Match;
import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.definition.ResourceHealth;
import dev.millrace.operator.definition.SharedRules;
import dev.millrace.report.ExpectationReport;
import dev.millrace.report.Problem;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The status of Expectations with a selector. Many Pipelines' reconciliations learn something of one rule at once, so they only
 * note it, and one thread writes.
 */
public final class SharedRuleStatuses {
    private static final int MOST_MATCHES = 200;
    private static final int MOST_DATASETS = 20;

    /** What an earlier generation of the rule found does not count. */
    private record Key(String rule, long generation, String pipeline) {
        static Key of(Expectation rule, Pipeline pipeline) {
            return new Key(
                    rule.getMetadata().getUid(),
                    rule.getMetadata().getGeneration(),
                    pipeline.getMetadata().getNamespace() + "/" + Names.of(pipeline));
        }
    }

    private final Cluster cluster;
    private final SharedRules shared;
    private final Map<Key, Match> found = new ConcurrentHashMap<>();

    public SharedRuleStatuses(Cluster cluster, SharedRules shared) {
        this.cluster = cluster;
        this.shared = shared;
    }

    /** Takes what an update of the present definition says of the rules that select its Pipeline. */
    void record(
            Pipeline pipeline,
            Map<String, List<ExpectationReport>> byResource,
            Function<String, Optional<Problem>> problems) {
        shared.of(pipeline).forEach((name, rule) -> {
            String resource = rule.getKind() + "/" + name;
            var counts = byResource.getOrDefault(resource, List.of());
            var key = Key.of(rule, pipeline);
            // A rule that may be skipped shows only where it has had rows to check, which an idle update has not.
            var earlier = rule.getSpec().onMissingColumn() == ExpectationSpec.OnMissingColumn.Skip
                    ? known(rule, key).datasets()
                    : List.<String>of();
            found.put(
                    key,
                    new Match(
                            key.pipeline(),
                            Stream.concat(earlier.stream(), counts.stream().map(ExpectationReport::dataset))
                                    .distinct()
                                    .sorted()
                                    .limit(MOST_DATASETS)
                                    .toList(),
                            counts.stream().mapToLong(ExpectationReport::passed).sum(),
                            counts.stream().mapToLong(ExpectationReport::failed).sum(),
                            problems.apply(resource).orElse(null)));
        });
    }

    /** Lets go of what no longer applies. */
    public void keepOnly(List<Expectation> rules) {
        var live = rules.stream()
                .map(rule ->
                        rule.getMetadata().getUid() + "/" + rule.getMetadata().getGeneration())
                .collect(Collectors.toSet());
        found.keySet()
                .removeIf(key -> !live.contains(key.rule() + "/" + key.generation())
                        || cluster.pipeline(id(key.pipeline())).isEmpty());
    }

    /** Writes only what differs. */
    public void show(Expectation rule, Instant now) {
        var matches = cluster.all(Pipeline.class)
                .filter(pipeline -> shared.selects(rule, pipeline))
                .map(pipeline -> known(rule, Key.of(rule, pipeline)))
                .sorted(Comparator.comparing((Match match) -> match.problem() == null)
                        .thenComparing(Match::pipeline))
                .toList();
        var status = new ExpectationStatus();
        status.conditions = rule.getStatus().conditions;
        status.matchedPipelines = matches.size();
        status.matched = matches.stream().limit(MOST_MATCHES).toList();
        status.passed = matches.stream().mapToLong(Match::passed).sum();
        status.failed = matches.stream().mapToLong(Match::failed).sum();
        status.problem = shared.problem(rule)
                .or(() -> matches.stream().findFirst().flatMap(SharedRuleStatuses::problemOf))
                .orElse(null);
        var health = status.problem != null
                ? ResourceHealth.of(status.problem)
                : ResourceHealth.ready(
                        "Accepted",
                        "It selects %d of the Pipelines, and no update has found an error in it."
                                .formatted(matches.size()));
        health.applyTo(status, rule, now);
        cluster.writeStatus(rule, status);
    }

    /** After a restart, the status is all that is known. */
    private Match known(Expectation rule, Key key) {
        var stored = rule.getStatus().observedGeneration == key.generation() ? rule.getStatus().matched : null;
        return Optional.ofNullable(found.get(key))
                .or(() -> Stream.ofNullable(stored)
                        .flatMap(List::stream)
                        .filter(match -> match.pipeline().equals(key.pipeline()))
                        .findFirst())
                .orElseGet(() -> new Match(key.pipeline(), List.of(), 0, 0, null));
    }

    private static Optional<Problem> problemOf(Match match) {
        return Optional.ofNullable(match.problem())
                .map(problem -> new Problem(
                        problem.reason(),
                        "In the Pipeline " + match.pipeline() + ": " + problem.message(),
                        problem.remedy(),
                        problem.place()));
    }

    private static ResourceID id(String pipeline) {
        String[] parts = pipeline.split("/", 2);
        return new ResourceID(parts[1], parts[0]);
    }
}
