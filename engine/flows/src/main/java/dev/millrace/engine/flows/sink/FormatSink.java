package dev.millrace.engine.flows.sink;

import dev.millrace.connector.api.ConnectorOptions;
import dev.millrace.engine.model.Sink;
import dev.millrace.engine.spark.plan.Queries;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Hands each batch to one of Spark's writers, such as Kafka's. */
public record FormatSink(String format, Map<String, String> options) implements Sink {
    @Override
    public void check(StructType columns) {
        if (!format.equalsIgnoreCase("kafka")) {
            return;
        } else if (!hasOption("kafka.bootstrap.servers")) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The Kafka sink has no option kafka.bootstrap.servers.",
                    "Add it, as host:port.");
        } else if (!hasOption("topic") && Queries.field(columns, "topic").isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The Kafka sink has no topic.",
                    "Give it the option topic, or the rows a column topic.");
        } else if (Queries.field(columns, "value")
                .filter(value -> value.dataType() instanceof StringType
                        || value.dataType().equals(DataTypes.BinaryType))
                .isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "Rows for Kafka need a column value of text or bytes.",
                    "Select one, as in to_json(struct(*)) AS value.");
        }
    }

    @Override
    public void write(Dataset<Row> rows, long batch) {
        // Most writers refuse a column that has only been empty, and so has no type.
        StructType typed = Types.withoutVoid(rows.schema());
        (typed.equals(rows.schema()) ? rows : rows.to(typed))
                .write()
                .format(format)
                .mode("append")
                .options(ConnectorOptions.ready(rows.sparkSession(), options))
                .save();
    }

    private boolean hasOption(String key) {
        return options.keySet().stream().anyMatch(key::equalsIgnoreCase);
    }
}
