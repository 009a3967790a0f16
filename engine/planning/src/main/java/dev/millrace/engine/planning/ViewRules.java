package dev.millrace.engine.planning;

import java.util.function.BiConsumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The rules of the views in a query, by each view's name. */
public interface ViewRules {
    /** The rows that the rules keep. They are counted, and one that breaks a rule which fails the flow does so. */
    Dataset<Row> evaluated(String view, Dataset<Row> rows);

    /** Begins a refresh from changes. The result takes the new rows that a dataset's row filter hides, to count them. */
    BiConsumer<String, Dataset<Row>> hiddenAmongChanges();

    /** The same rows, for those that have been checked before. */
    Dataset<Row> kept(String view, Dataset<Row> rows);
}
