package dev.millrace.engine.flows.incremental;

import static dev.millrace.engine.spark.plan.Multisets.SIGN;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import dev.millrace.engine.spark.plan.Multisets;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * What turns the rows of a step as they were into the rows as they are. Each row has a sign, and one that comes twice is
 * there twice.
 */
record Change(Dataset<Row> rows, Form form) {
    /** In order of how little is known. */
    enum Form {
        /** No row goes. */
        ADDS,
        /** Each row that goes was there, and each that comes is. */
        TRUE,
        /** It may also have pairs that cancel, of rows that never were there or always were. */
        PADDED
    }

    static Change replacing(Dataset<Row> old, Dataset<Row> now) {
        return new Change(now.withColumn(SIGN, lit(1)).unionByName(old.withColumn(SIGN, lit(-1))), Form.PADDED);
    }

    static Optional<Change> sum(Stream<Optional<Change>> parts) {
        return parts.flatMap(Optional::stream)
                .reduce((a, b) -> new Change(a.rows.unionByName(b.rows), Collections.max(List.of(a.form, b.form))));
    }

    /** For a step that takes each row by itself. */
    Change through(UnaryOperator<Dataset<Row>> step) {
        return new Change(step.apply(rows), form);
    }

    /** Without pairs that cancel, unless it is known to have none that could mislead. */
    Change trimmed() {
        return form == Form.PADDED ? net() : this;
    }

    /** No row both comes and goes. */
    Change net() {
        return form == Form.ADDS ? this : new Change(Multisets.net(rows), Form.TRUE);
    }

    Dataset<Row> added() {
        return (form == Form.ADDS ? rows : rows.filter(col(SIGN).gt(0))).drop(SIGN);
    }

    Dataset<Row> removed() {
        return rows.filter(col(SIGN).lt(0)).drop(SIGN);
    }
}
