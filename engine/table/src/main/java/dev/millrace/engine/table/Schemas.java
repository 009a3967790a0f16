package dev.millrace.engine.table;

import dev.millrace.engine.model.ColumnDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.DatasetKind;
import dev.millrace.engine.model.TableShape;
import dev.millrace.engine.spark.delta.DeltaRules;
import dev.millrace.engine.spark.dialect.Parsers;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.storage.RefreshRemedies;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Works out a table's schema from its declaration, its queries and what is stored. */
public final class Schemas {
    private static final String GENERATED = "delta.generationExpression";
    private static final String IDENTITY = "delta.identity.";

    private Schemas() {}

    /** The schema that the table would have if it were made now, from queries with these columns. */
    public static StructType fresh(DatasetDefinition table, List<StructType> queries) {
        return storable(table, wanted(table, queries));
    }

    /** The stored schema with what the queries add. Throws IncompatibleChange if the stored rows cannot follow. */
    public static StructType evolved(DatasetDefinition table, StructType stored, List<StructType> queries) {
        StructType wanted = wanted(table, queries);
        try {
            for (StructField field : wanted.fields()) {
                Optional<StructField> old = Queries.field(stored, field.name());
                String was = old.map(Schemas::guarantees).orElse("");
                if (!guarantees(field).equals(was)
                        || (!field.nullable() && old.map(StructField::nullable).orElse(true))) {
                    throw new Types.Conflict(
                            field.name(),
                            old.isEmpty() ? "missing" : was.isEmpty() ? "plain" : was,
                            guarantees(field).isEmpty() && !field.nullable()
                                    ? "NOT NULL"
                                    : guarantees(field).isEmpty() ? "plain" : guarantees(field));
                }
            }
            return storable(table, Types.merge(stored, wanted));
        } catch (Types.Conflict e) {
            throw RefreshRemedies.change(table.name(), "In " + table.name() + ", " + e.getMessage());
        }
    }

    /** The schema of a quarantine table, from the columns of the rows that the rules see. */
    public static StructType ofQuarantine(List<StructType> evaluated) {
        StructType table = evaluated.stream().map(Types::bare).reduce(new StructType(), Types::merge);
        if (Queries.field(table, ExpectationEvaluator.VIOLATIONS).isPresent()) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "A table that quarantines rows cannot have a column " + ExpectationEvaluator.VIOLATIONS + ".",
                    "Rename the column, or leave it out with SELECT * EXCEPT.");
        }
        return table.add(ExpectationEvaluator.VIOLATIONS, DataTypes.createArrayType(DataTypes.StringType));
    }

    /** A streaming table cannot change a column's type freely, so one that has only been NULL does not get one yet. */
    private static StructType storable(DatasetDefinition table, StructType schema) {
        TableShape shape = table.shape();
        return table.kind() == DatasetKind.StreamingTable
                ? Types.withStorableVoid(
                        schema, shape.partitionBy().isEmpty() ? shape.clusterBy() : shape.partitionBy())
                : Types.withoutVoid(schema);
    }

    /** What the column's metadata says of all its values. */
    private static String guarantees(StructField field) {
        Metadata metadata = field.metadata();
        if (metadata.contains(GENERATED)) {
            return "generated as " + metadata.getString(GENERATED);
        }
        return metadata.contains(IDENTITY + "start")
                ? "an identity from " + metadata.getLong(IDENTITY + "start") + " by "
                        + metadata.getLong(IDENTITY + "step")
                : "";
    }

    private static StructType wanted(DatasetDefinition table, List<StructType> queries) {
        TableShape shape = table.shape();
        if (shape.isTyped()) {
            return DeltaRules.storable(DataTypes.createStructType(shape.columns().stream()
                    .map(column -> field(column, declaredType(column)))
                    .toList()));
        }
        try {
            StructType merged = queries.stream().map(Types::bare).reduce(new StructType(), Types::merge);
            return DataTypes.createStructType(Arrays.stream(merged.fields())
                    .map(field -> shape.column(field.name())
                            .map(column -> field(column, field.dataType()))
                            .orElse(field))
                    .toList());
        } catch (Types.Conflict e) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "The flows of %s disagree: %s.".formatted(table.name(), e.getMessage()),
                    "Cast it to one type in each flow, or declare the table's columns.");
        }
    }

    private static DataType declaredType(ColumnDefinition column) {
        if (column.type() == null) {
            throw new ProblemException(new Problem(
                    Reason.InvalidDefinition,
                    "The column " + column.name() + " has no type.",
                    "Give a type to every column, or to none.",
                    column.place()));
        }
        return Parsers.type(column.type());
    }

    private static StructField field(ColumnDefinition column, DataType type) {
        MetadataBuilder metadata = new MetadataBuilder();
        if (column.comment() != null) {
            metadata.putString("comment", column.comment());
        }
        if (column.generatedAs() != null) {
            metadata.putString(GENERATED, column.generatedAs().text());
        }
        ColumnDefinition.Identity identity = column.identity();
        if (identity != null) {
            if (!type.equals(DataTypes.LongType) || identity.step() == 0) {
                throw new ProblemException(new Problem(
                        Reason.InvalidDefinition,
                        "The identity column " + column.name() + " must be a BIGINT with a step other than 0.",
                        "Write BIGINT GENERATED ALWAYS AS IDENTITY.",
                        column.place()));
            }
            metadata.putLong(IDENTITY + "start", identity.start())
                    .putLong(IDENTITY + "step", identity.step())
                    .putBoolean(IDENTITY + "allowExplicitInsert", identity.allowsExplicitValues());
        }
        return new StructField(column.name(), type, !column.notNull(), metadata.build());
    }
}
