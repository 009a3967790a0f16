package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.schema.TypeMerger;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.Footer;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.GeographyLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.GeometryLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntervalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.VariantLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;

/** The columns of a Parquet file, with {@link StoredTypes} for those that Spark would refuse. */
final class ParquetShapes {
    private static final String BYTES = "bytes";

    private ParquetShapes() {}

    static StructType of(FileSlice file) throws IOException {
        Path path = file.file().toPath();
        var footerOnly = HadoopReadOptions.builder(file.hadoop(), path)
                .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
                .build();
        try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(path, file.hadoop()), footerOnly)) {
            var converter = new ParquetToSparkSchemaConverter(SQLConf.get());
            MessageType written = reader.getFileMetaData().getSchema();
            if (encodings(written).allMatch(ForeignType.PLAIN::equals)) {
                return (StructType) TypeMerger.plain(ParquetFileFormat$.MODULE$.readSchemaFromFooter(
                        new Footer(path, reader.getFooter()), converter));
            }
            var stored = (StructType)
                    TypeMerger.plain(converter.convert(new MessageType(written.getName(), bare(written.getFields()))));
            return DataTypes.createStructType(IntStream.range(0, stored.length())
                    .mapToObj(i -> StoredTypes.column(
                            stored.fields()[i], encodings(written.getType(i)).toList()))
                    .toList());
        }
    }

    /** One for each leaf of Spark's type, to which a variant is one value. */
    private static Stream<String> encodings(Type type) {
        if (type.getLogicalTypeAnnotation() instanceof VariantLogicalTypeAnnotation
                && !SQLConf.get().parquetIgnoreVariantAnnotation()) {
            return Stream.of(ForeignType.PLAIN);
        }
        return type.isPrimitive()
                ? Stream.of(encoding(type.asPrimitiveType()))
                : type.asGroupType().getFields().stream().flatMap(ParquetShapes::encodings);
    }

    private static List<Type> bare(List<Type> fields) {
        return fields.stream().map(ParquetShapes::bare).toList();
    }

    private static Type bare(Type type) {
        if (encodings(type).allMatch(ForeignType.PLAIN::equals)) {
            return type;
        } else if (!type.isPrimitive()) {
            return type.asGroupType().withNewFields(bare(type.asGroupType().getFields()));
        }
        PrimitiveType leaf = type.asPrimitiveType();
        return new PrimitiveType(
                leaf.getRepetition(), leaf.getPrimitiveTypeName(), leaf.getTypeLength(), leaf.getName());
    }

    private static String encoding(PrimitiveType leaf) {
        LogicalTypeAnnotation logical = leaf.getLogicalTypeAnnotation();
        if (logical instanceof TimestampLogicalTypeAnnotation time
                && time.getUnit() == TimeUnit.NANOS
                && !SQLConf.get().legacyParquetNanosAsLong()) {
            return time.isAdjustedToUTC() || !SQLConf.get().parquetInferTimestampNTZEnabled()
                    ? ForeignType.INSTANT_NANOS
                    : ForeignType.LOCAL_NANOS;
        } else if (logical instanceof TimeLogicalTypeAnnotation time) {
            return ForeignType.TIME
                    + switch (time.getUnit()) {
                        case MILLIS -> " 6";
                        case MICROS -> " 3";
                        case NANOS -> " 0";
                    };
        } else if (logical instanceof DecimalLogicalTypeAnnotation decimal
                && decimal.getPrecision() > DecimalType.MAX_PRECISION()) {
            return ForeignType.WIDE_DECIMAL + " " + decimal.getScale();
        } else if (logical instanceof UUIDLogicalTypeAnnotation) {
            return ForeignType.UUID;
        } else if (logical instanceof Float16LogicalTypeAnnotation) {
            return ForeignType.HALF_FLOAT;
        }
        return logical instanceof IntervalLogicalTypeAnnotation
                        || logical instanceof GeometryLogicalTypeAnnotation
                        || logical instanceof GeographyLogicalTypeAnnotation
                ? BYTES
                : ForeignType.PLAIN;
    }
}
