package dev.millrace.engine.execution;

import dev.millrace.api.AdoptSpec;
import dev.millrace.engine.execution.adoption.Adoption;
import dev.millrace.engine.flows.UpdateContext;
import dev.millrace.engine.graph.Graph;
import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.language.sql.NameParser;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.Definitions;
import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.Analysis;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The entries of spec.adopt whose tables are not the pipeline's yet. */
final class Adoptions {
    private final UpdateContext context;
    private final Map<TableName, Adoption> due = new HashMap<>();
    private final Map<TableName, AdoptSpec> entries = new HashMap<>();

    /** Has the validation plan these tables as if they did not exist. It needs no Spark. */
    Adoptions(UpdateContext context, Definitions definitions, Findings findings) {
        this.context = context;
        List<AdoptSpec> specs = context.spec().adopt();
        for (int i = 0; i < specs.size() && findings.errors().isEmpty(); i++) {
            AdoptSpec spec = specs.get(i);
            Place place = Place.of("Pipeline/%s spec.adopt[%d]"
                    .formatted(context.request().pipeline().name(), i));
            findings.check(place, () -> {
                DatasetDefinition dataset = find(
                        definitions, context.scope().qualify(NameParser.parts(String.valueOf(spec.table()), place)));
                if (entries.put(dataset.name(), spec) != null) {
                    throw new ProblemException(
                            Reason.DuplicateName, dataset.name() + " is adopted twice.", "Remove one entry.");
                }
                Adoption.ifDue(spec, dataset, context.storage(), place).ifPresent(adoption -> {
                    due.put(dataset.name(), adoption);
                    context.storage().pending().adoptions().addAll(adoption.tables());
                });
            });
        }
    }

    private static DatasetDefinition find(Definitions definitions, TableName name) {
        List<DatasetDefinition> tables = definitions.datasets().stream()
                .filter(dataset -> !dataset.kind().isView() && !dataset.isSink())
                .toList();
        return tables.stream()
                .filter(dataset -> dataset.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new ProblemException(
                        Reason.UnknownDataset,
                        "The pipeline declares no table " + name + " to adopt.",
                        Suggestions.orElse(
                                name.toString(),
                                tables.stream()
                                        .map(dataset -> dataset.name().toString())
                                        .toList(),
                                "Declare it, or remove the entry.")));
    }

    void check(Graph graph, Analysis analysis, Findings findings) {
        each(
                graph,
                (table, adoption) -> findings.check(
                        adoption.place(), () -> adoption.check(context.spark(), context.reads(), table, analysis)));
    }

    /** Sources go first, so that their readers find the versions at which they were adopted. */
    void run(Graph graph, Analysis analysis) {
        each(graph, (table, adoption) -> {
            // Another run may have adopted it between the validation and the lease.
            if (Adoption.ifDue(
                            Objects.requireNonNull(entries.get(table.name())),
                            table.definition(),
                            context.storage(),
                            adoption.place())
                    .isEmpty()) {
                throw new ProblemException(
                        Reason.LeaseHeld,
                        "Another run has just adopted " + table.name() + ".",
                        "Run the update again.");
            }
            context.events()
                    .accept(new UpdateEvent.Acted(
                            UpdateEvent.Acted.Action.ADOPT,
                            table.name(),
                            adoption.run(context.spark(), context.reads(), table, analysis)));
        });
    }

    private void each(Graph graph, BiConsumer<TableNode, Adoption> work) {
        graph.tables()
                .forEach(table ->
                        Optional.ofNullable(due.get(table.name())).ifPresent(adoption -> work.accept(table, adoption)));
    }
}
