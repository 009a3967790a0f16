package dev.millrace.engine.planning;

import dev.millrace.engine.catalog.PolicyReads;
import dev.millrace.engine.graph.FlowNode;
import dev.millrace.engine.graph.Input;
import dev.millrace.engine.model.Policy;
import dev.millrace.engine.policy.internal.PolicyEnforcer;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.table.UpdateStorage;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Tells of the masks that stand between a planned flow and values that it writes. That may be meant, so it is no error. */
record MaskedReads(SparkSession spark, UpdateStorage storage) {
    Optional<Problem> warning(FlowNode flow) {
        Map<String, Policy> policies = new TreeMap<>();
        flow.query()
                .withViews()
                .flatMap(query -> query.inputs().stream())
                .forEach(input -> policies.computeIfAbsent(input.dataset(), name -> policy(input)));
        List<String> columns = policies.entrySet().stream()
                .flatMap(source -> masked(flow, source.getKey(), source.getValue()))
                .toList();
        if (columns.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Problem(
                Reason.ValuesMasked,
                "The flow %s writes what a mask shows the pipeline of %s, which may not be the stored values."
                        .formatted(flow.key(), String.join(", ", columns)),
                "If it needs those, let the pipeline's account through in the mask's function"
                        + (flow.query().streams() ? ", and refresh the table fully: a stream does not go back." : "."),
                flow.place()));
    }

    private Stream<String> masked(FlowNode flow, String dataset, Policy policy) {
        PolicyEnforcer enforcer =
                new PolicyEnforcer(spark, policy, dataset, new PolicyReads(spark, storage.catalogs())::table);
        return policy.masks().entrySet().stream()
                .filter(mask -> storage.pending().copies().writesFrom(flow, dataset, mask.getKey()))
                .filter(mask -> !enforcer.showsAsStored(spark, mask.getValue()))
                .map(mask -> dataset + "." + mask.getKey());
    }

    private Policy policy(Input input) {
        if (input.origin() instanceof Input.View view) {
            return view.definition().policy();
        } else if (input.origin() instanceof Input.Declared own) {
            return own.table().policy();
        }
        return new TableReads(storage)
                .locate(input)
                .flatMap(folder -> TableVersion.at(spark, folder))
                .map(table -> table.policy(input.dataset()))
                .orElse(Policy.NONE);
    }
}
