package dev.millrace.engine.spark.dialect;

import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.Trees;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.catalyst.analysis.MultiAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedExtractValue;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTVFAliases;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExtractValue$;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Makes a field or an element of a VOID value NULL, so that a query can reach into a column that has only been empty.
 *
 * <p>Spark refuses {@code address.zip} in the same step that finds the type of {@code address}. So this rule runs before it, goes
 * by names, and puts a function in the place of each access that may be to VOID. The function then goes by the type.
 */
final class VoidFields extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return new Names().rewrite(plan);
    }

    /** Builds {@link AddedFunctions#FIELD}. Its NULL still refers to the column, as lineage and a stream's state go by that. */
    public static Expression extract(Seq<Expression> arguments) {
        return arguments.head().dataType() instanceof NullType
                ? new Coalesce(Scala.seq(List.of(arguments.head())))
                : ExtractValue$.MODULE$.apply(
                        arguments.head(), arguments.last(), SQLConf.get().resolver());
    }

    /** The names that a plan has brought up so far, from its inputs upwards. */
    private static final class Names {
        private final Set<String> mayBeVoid = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        private final Set<String> qualifiers = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

        LogicalPlan rewrite(LogicalPlan plan) {
            if (plan.analyzed()) {
                addVoid(plan.schema());
                Scala.list(plan.output()).forEach(column -> qualifiers.addAll(Scala.list(column.qualifier())));
                return plan;
            }
            LogicalPlan node = Trees.below(plan, this::rewrite);
            if (node instanceof SubqueryAlias alias) {
                qualifiers.add(alias.alias());
                qualifiers.addAll(Scala.list(alias.identifier().qualifier()));
            } else if (node instanceof Generate generate) {
                Scala.optional(generate.qualifier()).ifPresent(qualifiers::add);
            }
            if (mayBeVoid.isEmpty()) {
                return node;
            }
            addDerived(node);
            return node.mapExpressions(this::keepingName);
        }

        private void addVoid(StructType struct) {
            for (StructField field : struct.fields()) {
                if (field.dataType() instanceof NullType) {
                    mayBeVoid.add(field.name());
                } else if (field.dataType() instanceof StructType inner) {
                    addVoid(inner);
                }
            }
        }

        private void addDerived(LogicalPlan node) {
            if (node instanceof Generate generate && usesVoid((Expression) generate.generator())) {
                Scala.list(generate.generatorOutput()).stream()
                        .map(Attribute::name)
                        .forEach(mayBeVoid::add);
            } else if (node instanceof UnresolvedTVFAliases table
                    && table.child().expressions().exists(this::usesVoid)) {
                mayBeVoid.addAll(Scala.list(table.outputNames()));
            }
            for (Expression root : Scala.list(node.expressions())) {
                if (root instanceof Alias alias && usesVoid(root)) {
                    mayBeVoid.add(alias.name());
                } else if (root instanceof MultiAlias aliases && usesVoid(root)) {
                    mayBeVoid.addAll(Scala.list(aliases.names()));
                }
            }
        }

        private boolean usesVoid(Expression value) {
            return value.exists(part -> part instanceof UnresolvedAttribute name
                    ? name.nameParts().exists(mayBeVoid::contains)
                    : part instanceof AttributeReference column && mayBeVoid.contains(column.name()));
        }

        private Expression keepingName(Expression root) {
            Expression changed = Trees.up(root, this::deferred);
            Expression value = root instanceof UnresolvedAlias unnamed ? unnamed.child() : root;
            return value instanceof UnresolvedAttribute name && !changed.fastEquals(root)
                    ? Trees.alias(
                            Trees.up(name, this::deferred), name.nameParts().last())
                    : changed;
        }

        private Expression deferred(Expression part) {
            if (part instanceof UnresolvedExtractValue get && usesVoid(get.child())) {
                return Trees.call(AddedFunctions.FIELD, List.of(get.child(), get.extraction()));
            } else if (part instanceof UnresolvedAttribute name) {
                List<String> steps = Scala.list(name.nameParts());
                for (int end = 1; end < steps.size(); end++) {
                    if (mayBeVoid.contains(steps.get(end - 1)) && !qualifiers.contains(steps.get(end - 1))) {
                        Expression value = name.copy(Scala.seq(steps.subList(0, end)));
                        for (String field : steps.subList(end, steps.size())) {
                            value = Trees.call(
                                    AddedFunctions.FIELD, List.of(value, Literal.create(field, DataTypes.StringType)));
                        }
                        return value;
                    }
                }
            }
            return part;
        }
    }
}
