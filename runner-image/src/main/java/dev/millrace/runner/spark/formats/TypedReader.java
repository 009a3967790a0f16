package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.DataFormat;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.files.schema.Shapes;
import dev.millrace.runner.spark.Scala;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.Footer;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.avro.SchemaConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.binaryfile.BinaryFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;

/**
 * Formats whose files state their own types. Spark reads each file with those, and a {@link Conformer} does the rest.
 *
 * @param parts by path, the reader for files of that one's shape
 */
record TypedReader(ReadOptions options, Map<String, Part> parts) implements FormatReader {
    record Part(StructType shape, Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> rows)
            implements Serializable {}

    @Override
    public StructType survey(Slice file, Set<String> settled) throws IOException {
        return (StructType) Shapes.plain(
                switch (options.format()) {
                    case PARQUET -> parquetShape(file);
                    case AVRO -> avroShape(file);
                    case ORC -> orcShape(file);
                    default -> BinaryFileFormat.schema();
                });
    }

    @Override
    public FormatReader prepare(SparkSession spark, Scan scan, StructType required, List<Filter> filters) {
        boolean rescues = options.rescuedColumn()
                .filter(name -> Shapes.indexOf(required, name, true) >= 0)
                .isPresent();
        var inFolders = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        scan.files()
                .forEach(file -> inFolders.addAll(scan.folders().of(file.path()).keySet()));
        var byShape = new HashMap<StructType, Part>();
        var byPath = new HashMap<String, Part>();
        scan.shapes()
                .get()
                .forEach((path, shape) -> byPath.put(path, byShape.computeIfAbsent(shape, unused -> {
                    StructType wanted =
                            Shapes.keep(shape, name -> rescues || Shapes.indexOf(required, name, false) >= 0);
                    // A filter holds for the file's own values only where those pass unchanged into the column.
                    Predicate<String> unchanged = name -> !inFolders.contains(name)
                            && options.rescuedColumn().filter(name::equals).isEmpty()
                            && Arrays.stream(wanted.fields())
                                    .anyMatch(field -> field.name().equals(name)
                                            && List.of(required.fields()).contains(field));
                    return part(
                            spark,
                            shape,
                            wanted,
                            filters.stream()
                                    .filter(filter ->
                                            Arrays.stream(filter.references()).allMatch(unchanged))
                                    .toList());
                })));
        return new TypedReader(options, byPath);
    }

    @Override
    public Records read(Slice slice, StructType columns) {
        Part part = parts.get(slice.path());
        if (part == null) {
            // The survey has reported it as corrupt or missing, and the options say to skip those.
            return new Records(() -> null, () -> {});
        }
        var conformer = new Conformer(part.shape(), columns, options);
        var rows = part.rows().apply(slice.file());
        return new Records(
                () -> {
                    if (!rows.hasNext()) {
                        return null;
                    }
                    var draft = new Draft(columns.length(), null, () -> "a row");
                    conformer.fill(rows.next(), draft);
                    return draft;
                },
                rows instanceof Closeable open ? open : () -> {});
    }

    private Part part(SparkSession spark, StructType shape, StructType wanted, List<Filter> filters) {
        var settings = new HashMap<>(Map.of(FileFormat.OPTION_RETURNING_BATCH(), "false"));
        if (options.spelling() != FileRead.Spelling.PATH) {
            settings.putAll(Map.of("datetimeRebaseMode", "LEGACY", "int96RebaseMode", "LEGACY"));
        }
        options.only("datetimeRebaseMode", "int96RebaseMode")
                .forEach((name, mode) -> settings.put(name, mode.toUpperCase(Locale.ROOT)));
        settings.putAll(options.only("avroSchema"));
        FileFormat format = switch (options.format()) {
            case PARQUET -> new org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat();
            case AVRO -> new org.apache.spark.sql.avro.AvroFileFormat();
            case ORC -> new org.apache.spark.sql.execution.datasources.orc.OrcFileFormat();
            default -> new BinaryFileFormat();
        };
        StructType all = options.format() == DataFormat.BINARY ? BinaryFileFormat.schema() : shape;
        return new Part(
                wanted,
                format.buildReaderWithPartitionValues(
                        spark,
                        all,
                        new StructType(),
                        wanted,
                        Scala.seq(filters),
                        Scala.scalaMap(settings),
                        FileFrames.hadoop(spark)));
    }

    private static StructType parquetShape(Slice file) throws IOException {
        Path path = file.file().toPath();
        var footerOnly = HadoopReadOptions.builder(file.hadoop(), path)
                .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
                .build();
        try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(path, file.hadoop()), footerOnly)) {
            return ParquetFileFormat$.MODULE$.readSchemaFromFooter(
                    new Footer(path, reader.getFooter()), new ParquetToSparkSchemaConverter(SQLConf.get()));
        }
    }

    private StructType avroShape(Slice file) throws IOException {
        try (InputStream in = file.open();
                var records = new DataFileStream<>(in, new GenericDatumReader<>())) {
            Schema schema =
                    options.text("avroSchema").map(new Schema.Parser()::parse).orElse(records.getSchema());
            if (SchemaConverters.toSqlType(schema).dataType() instanceof StructType struct) {
                return struct;
            }
            throw Faults.of("Its Avro schema is not a record.", "Write the values as fields of a record.");
        }
    }

    private static StructType orcShape(Slice file) throws IOException {
        try (var reader = OrcFile.createReader(file.file().toPath(), OrcFile.readerOptions(file.hadoop()))) {
            return OrcUtils.toCatalystSchema(reader.getSchema());
        }
    }
}
