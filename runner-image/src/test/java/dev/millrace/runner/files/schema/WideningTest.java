package dev.millrace.runner.files.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.runner.spark.plan.Types;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** A stream's schema must grow only to a type that its table can follow. */
class WideningTest {
    private static final List<DataType> NUMBERS = Stream.of(
                    "TINYINT",
                    "SMALLINT",
                    "INT",
                    "BIGINT",
                    "FLOAT",
                    "DOUBLE",
                    "DECIMAL(5,2)",
                    "DECIMAL(12,0)",
                    "DECIMAL(38,30)")
            .map(DataType::fromDDL)
            .toList();

    @Test
    void aTableFollowsEveryWidening() {
        for (DataType column : NUMBERS) {
            for (DataType seen : NUMBERS) {
                StructType grown = new StructType().add("n", Widening.lossless(column, seen));
                assertThat(Types.merge(new StructType().add("n", column), grown))
                        .as("%s meets %s", column, seen)
                        .isEqualTo(grown);
            }
        }
    }
}
