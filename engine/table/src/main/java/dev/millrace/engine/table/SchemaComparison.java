package dev.millrace.engine.table;

import dev.millrace.connector.api.Source;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.report.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Compares a table that is to be adopted with the one that its definition would make. */
public final class SchemaComparison {
    private SchemaComparison() {}

    /** A column on only one side is a difference: it is more likely a renamed one than a new one. */
    public static List<String> differences(DatasetDefinition dataset, TableVersion stored, StructType wanted) {
        List<String> differences = new ArrayList<>();
        for (StructField field : wanted.fields()) {
            Optional<StructField> old = Queries.field(stored.schema(), field.name());
            if (old.isEmpty() && !field.name().equals(Source.RESCUED_DATA)) {
                differences.add("only the definition has " + describe(field));
            } else if (old.isPresent() && !merges(old.get(), field)) {
                differences.add("the table has %s, and the definition %s"
                        .formatted(describe(old.get()), field.dataType().sql()));
            }
        }
        Stream.of(stored.schema().fields())
                .filter(field -> Queries.field(wanted, field.name()).isEmpty()
                        && !field.name().equals(Source.RESCUED_DATA))
                .forEach(field -> differences.add("only the table has " + describe(field)));
        if (differences.isEmpty()) {
            try {
                new TargetState(Optional.of(stored), new Ledger("", Map.of())).layout(dataset, List.of(wanted));
            } catch (ProblemException e) {
                differences.add(StringUtils.removeEnd(e.problem().message(), "."));
            }
        }
        return differences;
    }

    private static boolean merges(StructField stored, StructField wanted) {
        try {
            Types.merge(new StructType().add(stored), new StructType().add(wanted));
            return true;
        } catch (Types.Conflict e) {
            return false;
        }
    }

    private static String describe(StructField field) {
        return field.name() + " " + field.dataType().sql();
    }
}
