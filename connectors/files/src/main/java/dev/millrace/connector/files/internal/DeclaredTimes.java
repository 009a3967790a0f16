package dev.millrace.connector.files.internal;

import com.google.common.collect.Iterators;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Stops at text that is no date or time where the table declares one, as the table's cast would. Nobody has asked to rescue it. */
final class DeclaredTimes {
    private final StructField[] fields;
    private final int[] columns;

    DeclaredTimes(ReadOptions options, StructType schema) {
        SchemaHints declared = options.tableTypes();
        this.fields = schema.fields();
        this.columns = IntStream.range(0, fields.length)
                .filter(i -> Types.isDateTime(fields[i].dataType()) && declared.mention(fields[i].name()))
                .toArray();
    }

    void check(ParsedRecord record, @Nullable Object[] row) {
        for (int i : columns) {
            StructField column = fields[i];
            if (row[i] == null
                    && record.hasLeftovers()
                    && Iterators.any(record.leftovers().fieldNames(), column.name()::equalsIgnoreCase)) {
                var problem = new Problem(
                        Reason.ValueDoesNotFit,
                        "In %s, a value in column %s does not fit %s, the type that its table declares."
                                .formatted(
                                        record.place.get(),
                                        column.name(),
                                        column.dataType().sql()),
                        "Correct the file, or give the column that type in schemaHints to have such values rescued.",
                        null);
                throw new ProblemException(problem, record.text(), null);
            }
        }
    }
}
