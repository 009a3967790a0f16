package dev.millrace.engine.catalog;

import dev.millrace.engine.model.Policy;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.policy.internal.PolicyEnforcer;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Applies policies for a reader that holds the storage's credentials. */
public record PolicyReads(SparkSession spark, Catalogs catalogs) {
    public Dataset<Row> apply(Policy policy, String dataset, Dataset<Row> rows) {
        return new PolicyEnforcer(spark, policy, dataset, this::table).apply(rows);
    }

    /** All rows of a table that a function reads. */
    public Dataset<Row> table(TableName name) {
        Path folder = catalogs.locate(name);
        TableVersion table = TableVersion.at(spark, folder)
                .orElseThrow(() -> new ProblemException(
                        Reason.SourceNotFound,
                        "There is no table " + name + ".",
                        "Make it, or add the catalog that holds it to spec.catalogs."));
        if (table.policy(name.toString()).restricts()) {
            throw new ProblemException(
                    Reason.Unsupported, name + " has a policy itself.", "Let the function read a plain table.");
        }
        return spark.read().format("delta").load(folder.toString());
    }
}
