package dev.millrace.connector.files.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.engine.spark.plan.Types;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

/** A stream's schema must grow only to a type that its table can follow. */
class TypeWideningTest {
    private static final List<DataType> TYPES = Stream.of(
                    "TINYINT",
                    "SMALLINT",
                    "INT",
                    "BIGINT",
                    "FLOAT",
                    "DOUBLE",
                    "DECIMAL(5,2)",
                    "DECIMAL(12,0)",
                    "DECIMAL(38,30)",
                    "DATE",
                    "TIMESTAMP")
            .map(DataType::fromDDL)
            .toList();

    @Test
    void aTableFollowsEveryWidening() {
        var random = new Random(3);
        List<DataType> values = Stream.concat(
                        TYPES.stream(),
                        Stream.generate(() -> new ValueKinds(
                                        random.nextInt(2 * ValueKinds.TEXT), random.nextInt(38), random.nextInt(38)))
                                .limit(300))
                .toList();
        for (DataType column : TYPES) {
            for (DataType seen : values) {
                StructType grown = new StructType().add("n", TypeWidening.lossless(column, seen));
                assertThat(Types.merge(new StructType().add("n", column), grown))
                        .as("%s meets %s", column, seen)
                        .isEqualTo(grown);
            }
        }
    }
}
