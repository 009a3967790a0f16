package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.engine.model.secret.SecretVersions;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.plan.ExpectationMarks;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionId;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InheritAnalysisRules;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoop;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoopRef;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.delta.DeltaColumnMapping;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import scala.Product;

/**
 * A plan as a text that is the same in every process. Columns that it does not use, the names of aliases and the layout
 * of the SQL are not in it. Spark's own canonical form will not do: it orders operands by hash codes.
 *
 * <p>A part that is unknown here is written as it prints itself, at worst with its address, which makes the plan seem
 * changed when it is not. A secret is written as its reference.
 */
final class PlanFingerprint {
    private final StringBuilder text = new StringBuilder();
    private final Map<Object, Integer> numbers = new HashMap<>();
    private final Map<ExprId, String> origins = new HashMap<>();
    private final Set<ExprId> used = new HashSet<>();
    private int leaves;

    PlanFingerprint(LogicalPlan plan) {
        write(plan);
        write(plan.output());
    }

    String text() {
        return text.toString();
    }

    /** The columns that something in the plan refers to. */
    Set<ExprId> used() {
        return used;
    }

    private void write(@Nullable Object part) {
        text.append('(');
        if (part == null) {
            text.append('-');
        } else if (part instanceof LogicalPlan plan) {
            plan(plan);
        } else if (part instanceof Attribute column) {
            used.add(column.exprId());
            text.append(number(column.exprId())).append(origins.getOrDefault(column.exprId(), ""));
            write(((Expression) column).dataType());
        } else if (part instanceof Alias alias) {
            text.append(number(alias.exprId()));
            write(alias.name().equals(ExpectationEvaluator.VERDICT) ? null : alias.child());
        } else if (part instanceof NamedLambdaVariable variable) {
            text.append(number(variable.exprId()));
        } else if (part instanceof ExprId || part instanceof CommonExpressionId) {
            text.append(number(part));
        } else if (part instanceof InheritAnalysisRules call) {
            write(((RuntimeReplaceable) call).replacement());
        } else if (part instanceof Literal value) {
            write(value.dataType());
            write(plain(value.value(), value.dataType()));
        } else if (part instanceof Row row) {
            write(row.toSeq());
        } else if (part instanceof DataType type) {
            text.append(type.sql());
        } else if (part instanceof byte[] bytes) {
            String plain = new String(bytes, StandardCharsets.UTF_8);
            String referring = SecretVersions.asReferences(plain);
            text.append(referring.equals(plain) ? HexFormat.of().formatHex(bytes) : referring);
        } else if (part instanceof scala.collection.Iterable<?> items) {
            items.foreach(this::written);
        } else if (part instanceof Product fields) {
            text.append(part.getClass().getName());
            fields.productIterator().foreach(this::written);
        } else {
            String printed = part instanceof String || part instanceof UTF8String
                    ? SecretVersions.asReferences(part.toString())
                    : part.toString();
            text.append(printed.length()).append(':').append(printed);
        }
        text.append(')');
    }

    private boolean written(@Nullable Object part) {
        write(part);
        return true;
    }

    private void plan(LogicalPlan plan) {
        if (plan instanceof LogicalRelation) {
            relation(plan);
        } else if (plan instanceof SubqueryAlias || plan instanceof View) {
            ExpectationMarks.view(plan).ifPresent(view -> write(plan.output()));
            plan(plan.children().head());
        } else if (plan instanceof LocalRelation values) {
            write(values.output());
            values.data().foreach(row -> written(plain(row, values.schema())));
        } else {
            // Children go first, so that the columns of the sources are known by the time that they are used.
            text.append(plan.nodeName());
            write(plan.children());
            plan.productIterator()
                    .foreach(field -> isChild(field)
                            || written(isRecursion(plan) && field instanceof Long ? number(field) : field));
            if (!namesWhatItUses(plan)) {
                plan.children().foreach(child -> written(child.output()));
            }
        }
    }

    private void relation(LogicalPlan plan) {
        int leaf = leaves++;
        PlanLeaves.files(plan).ifPresent(listing -> write(listing.settings()));
        Optional<Metadata> table = PlanLeaves.delta(plan).map(index -> index.metadata());
        table.ifPresent(metadata -> write(metadata.partitionColumns()));
        PlanLeaves.delta(plan)
                .filter(index -> index.isTimeTravelQuery())
                .ifPresent(index -> write(index.metadata().id() + "@" + index.version()));
        // A Delta table's own schema has the names in the files, which tell a column from an earlier one of its name.
        StructType schema = table.map(Metadata::schema).orElse(plan.schema());
        for (Attribute column : Scala.list(plan.output())) {
            String field = Queries.field(schema, column.name())
                    .map(PlanFingerprint::namesInFiles)
                    .orElse(column.name());
            origins.put(column.exprId(), " of " + leaf + field);
        }
    }

    private static String namesInFiles(StructField field) {
        return DeltaColumnMapping.getPhysicalName(field) + namesInFiles(field.dataType());
    }

    private static String namesInFiles(DataType type) {
        if (type instanceof StructType struct) {
            return Arrays.stream(struct.fields())
                    .map(PlanFingerprint::namesInFiles)
                    .toList()
                    .toString();
        } else if (type instanceof MapType map) {
            return namesInFiles(map.keyType()) + namesInFiles(map.valueType());
        }
        return type instanceof ArrayType array ? namesInFiles(array.elementType()) : "";
    }

    /** Spark's own arrays print {@code 'a,b'} as they do {@code 'a', 'b'}. */
    private static @Nullable Object plain(@Nullable Object value, DataType type) {
        return type instanceof StructType || type instanceof ArrayType || type instanceof MapType
                ? CatalystTypeConverters.convertToScala(value, type)
                : value;
    }

    private static boolean isChild(Object field) {
        return field instanceof LogicalPlan
                || (field instanceof scala.collection.Iterable<?> items && items.exists(LogicalPlan.class::isInstance));
    }

    private static boolean namesWhatItUses(LogicalPlan plan) {
        return plan instanceof Project || plan instanceof Aggregate || ColumnPruning.passesOn(plan);
    }

    /** These hold the id of a recursive query, which each analysis draws anew. */
    private static boolean isRecursion(LogicalPlan plan) {
        return plan instanceof CTERelationDef
                || plan instanceof CTERelationRef
                || plan instanceof UnionLoop
                || plan instanceof UnionLoopRef;
    }

    private int number(Object id) {
        return numbers.computeIfAbsent(id, key -> numbers.size());
    }
}
