package dev.millrace.engine.flows.incremental.internal;

import dev.millrace.engine.spark.delta.SourceTable;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** A query as a tree of the few kinds of step for which there is a rule of how changes pass through. */
public sealed interface Step {

    /** Has a method for each kind of step, so that a new kind fails to compile until each rule handles it. */
    interface Visitor<T> {
        T source(Source step);

        T constant(Constant step);

        T rowWise(RowWise step);

        T union(Union step);

        T join(Join step);

        T fullJoin(FullJoin step);

        T window(Window step);

        T grouping(Grouping step);

        T expectations(Expectations step);
    }

    <T> T accept(Visitor<T> visitor);

    default List<Step> inputs() {
        return List.of();
    }

    /** Whether all its rows are made of groups, so that to compute it whole reads no source. */
    default boolean isOfGroups() {
        return this instanceof Grouping
                || (!inputs().isEmpty() && inputs().stream().allMatch(Step::isOfGroups));
    }

    /** A Delta table. From its rows, {@code pick} takes the columns that the query needs, and their sign. */
    record Source(SourceTable table, UnaryOperator<Dataset<Row>> pick) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.source(this);
        }
    }

    /** Rows that are written into the query. */
    record Constant(Dataset<Row> rows) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.constant(this);
        }
    }

    /** From the rows that a dataset's row filter is given, {@code pick} takes those that it hides. */
    record Hidden(String dataset, UnaryOperator<Dataset<Row>> pick) {}

    /**
     * Makes rows of each row by itself, and passes its sign on.
     *
     * @param hidden set if the work is a policy's row filter
     */
    record RowWise(Step input, UnaryOperator<Dataset<Row>> work, Optional<Hidden> hidden) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.rowWise(this);
        }

        RowWise(Step input, UnaryOperator<Dataset<Row>> work) {
            this(input, work, Optional.empty());
        }

        @Override
        public List<Step> inputs() {
            return List.of(input);
        }
    }

    /** Its inputs have the same columns. */
    record Union(@Override List<Step> inputs) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.union(this);
        }
    }

    /** A join. A right join is a left one with its sides swapped. */
    record Join(Step left, Step right, Kind kind, StepExpression condition) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.join(this);
        }

        public enum Kind {
            INNER,
            LEFT_OUTER,
            LEFT_SEMI,
            LEFT_ANTI
        }

        @Override
        public List<Step> inputs() {
            return List.of(left, right);
        }
    }

    /** A full join. In parts, it is a left join and the right rows that nothing matches. */
    record FullJoin(Step left, Step right, StepExpression condition, Step inParts) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.fullJoin(this);
        }

        @Override
        public List<Step> inputs() {
            return List.of(left, right);
        }
    }

    /** Makes rows of the rows that share a key, or of all if there is none, and gives the same ones whatever order those come in. */
    record Window(Step input, List<StepExpression> keys, UnaryOperator<Dataset<Row>> work) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.window(this);
        }

        @Override
        public List<Step> inputs() {
            return List.of(input);
        }
    }

    /**
     * One row for each group, with its keys and its parts.
     *
     * @param number tells it from the query's other groupings
     * @param parts the first counts the group's rows
     * @param schema the keys and then the parts, under the names below
     */
    record Grouping(Step input, int number, List<StepExpression> keys, List<PartialAggregate> parts, StructType schema)
            implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.grouping(this);
        }

        public static String keyName(int index) {
            return "k" + index;
        }

        public static String partName(int index) {
            return "p" + index;
        }

        @Override
        public List<Step> inputs() {
            return List.of(input);
        }
    }

    /** The rules of a view, which know its columns by these names. */
    record Expectations(Step input, String view, List<String> names) implements Step {
        @Override
        public <T> T accept(Visitor<T> visitor) {
            return visitor.expectations(this);
        }

        @Override
        public List<Step> inputs() {
            return List.of(input);
        }
    }
}
