package dev.millrace.connector.files;

import dev.millrace.connector.api.ReadContext;
import dev.millrace.connector.api.SparkFormat;
import dev.millrace.connector.files.options.PlainReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A read by one of PySpark's readers of files, with Spark's own reader behind it. */
final class SparkFileSource extends SparkFormat {
    SparkFileSource(PlainReader reader, boolean streams) {
        super(reader.format(), reader.paths(), reader.options(), reader.schema(), streams);
    }

    @Override
    public Dataset<Row> open(ReadContext context) {
        ReaderChoice.of(context).requireSpark(this);
        return openUnchecked(context);
    }

    /** For a read that {@link ReaderChoice} has given to Spark. */
    Dataset<Row> openUnchecked(ReadContext context) {
        return super.open(context);
    }
}
