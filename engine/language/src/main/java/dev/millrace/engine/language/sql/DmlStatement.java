package dev.millrace.engine.language.sql;

import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.engine.spark.plan.Queries;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * A DELETE or an UPDATE.
 *
 * @param alias the name by which its expressions may qualify columns
 * @param assignments null for a DELETE
 * @param assigned the top-level columns that it sets
 */
public record DmlStatement(
        List<String> table, String alias, @Nullable Snippet assignments, List<String> assigned, Snippet condition) {
    public boolean deletes() {
        return assignments == null;
    }

    /** The statement, for the table in this folder. */
    public String on(Path folder) {
        String target = "delta." + Queries.quote(folder.toString()) + " AS " + Queries.quote(alias);
        return (assignments == null ? "DELETE FROM " + target : "UPDATE " + target + " SET " + assignments.text())
                + "\nWHERE " + condition.text();
    }

    /** Whether the rows have the columns of its condition. */
    public boolean suits(Dataset<Row> rows) {
        try {
            matching(Queries.placeholder(rows.sparkSession(), rows.schema(), false))
                    .schema();
            return true;
        } catch (Exception e) {
            if (SparkErrors.isMissingColumn(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Those of the rows that it would change. */
    public Dataset<Row> matching(Dataset<Row> rows) {
        return rows.as(alias).filter(Queries.expression(condition));
    }
}
