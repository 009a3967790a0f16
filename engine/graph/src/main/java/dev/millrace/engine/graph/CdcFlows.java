package dev.millrace.engine.graph;

import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.DatasetKind;
import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.TableName;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** What the flows of a table must agree on if one of them applies changes. */
final class CdcFlows {
    private CdcFlows() {}

    /** @param declared the names of all datasets */
    static void checkTies(DatasetDefinition table, List<FlowDefinition> flows, Set<TableName> declared) {
        TableName ties = CdcDefinition.tiesOf(table.name());
        if (declared.contains(ties) && flows.stream().anyMatch(flow -> flow.cdc() != null)) {
            throw new ProblemException(
                    Reason.DuplicateName,
                    "%s is where AUTO CDC keeps the ties of %s.".formatted(ties, table.name()),
                    "Give the dataset of that name another.");
        }
    }

    static void check(DatasetDefinition table, List<FlowDefinition> flows, List<Rule> rules) {
        Optional<CdcDefinition> any =
                flows.stream().map(FlowDefinition::cdc).filter(Objects::nonNull).findFirst();
        if (any.isEmpty()) {
            return;
        }
        for (FlowDefinition flow : flows) {
            CdcDefinition cdc = flow.cdc();
            if (cdc == null) {
                throw flow.invalid(
                        "appends to a table that AUTO CDC keeps",
                        "Make it an AUTO CDC flow too, or give it a table of its own.");
            } else if (!sharedSettings(cdc).equals(sharedSettings(any.get()))) {
                throw flow.invalid(
                        "has other keys, another SCD type or other tracked columns than the table's first flow",
                        "Make them agree.");
            } else if (cdc.snapshots()
                    && (flows.size() > 1
                            || !rules.isEmpty()
                            || cdc.deleteWhen() != null
                            || cdc.truncateWhen() != null)) {
                throw flow.invalid(
                        "compares snapshots, which rules out other flows, expectations and APPLY AS",
                        "Filter and combine the rows in its source.");
            }
            check(flow, cdc);
        }
        if (table.kind() != DatasetKind.StreamingTable) {
            throw flows.get(0)
                    .invalid(
                            "applies changes to a " + table.kind().label(), "Declare the target as a streaming table.");
        } else if (table.shape().columns().stream()
                .anyMatch(column -> column.identity() != null || column.type() == null)) {
            throw flows.get(0)
                    .invalid(
                            "applies changes to a table with an identity column or a column without a type",
                            "Declare plain, typed columns, or none.");
        }
    }

    private static void check(FlowDefinition flow, CdcDefinition cdc) {
        if (cdc.keys().isEmpty() || (cdc.scdType() != 1 && cdc.scdType() != 2)) {
            throw flow.invalid("needs at least one key, and the SCD type 1 or 2", "See docs/build/cdc.md.");
        } else if (cdc.keepsHistory() && cdc.truncateWhen() != null) {
            throw flow.invalid(
                    "has APPLY AS TRUNCATE, which needs SCD type 1", "Remove the clause, or store it as type 1.");
        } else if (!cdc.keepsHistory() && !cdc.tracked().isAll()) {
            throw flow.invalid("has TRACK HISTORY, which needs SCD type 2", "Add STORED AS SCD TYPE 2.");
        }
    }

    private static List<Object> sharedSettings(CdcDefinition cdc) {
        return List.of(
                sorted(cdc.keys()),
                cdc.scdType(),
                sorted(cdc.tracked().names()),
                cdc.tracked().except());
    }

    private static List<String> sorted(List<String> names) {
        return names.stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    }
}
