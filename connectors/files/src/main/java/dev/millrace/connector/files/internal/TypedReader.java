package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.landing.FileEnding;
import dev.millrace.connector.files.options.DataFormat;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SparkSettings;
import java.io.Closeable;
import java.io.EOFException;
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
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.avro.SchemaConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.binaryfile.BinaryFileFormat;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;

/**
 * Formats whose files state their own types. Spark reads each file with those, and a {@link RowConverter} does the rest.
 *
 * @param parts by path, the reader for files of that one's shape
 */
record TypedReader(ReadOptions options, Map<String, Part> parts) implements FormatReader {
    record Part(StructType shape, boolean skipsRows, Opener opener) implements Serializable {}

    record Rows(scala.collection.Iterator<InternalRow> rows, Closeable source) {}

    interface Opener extends Serializable {
        Rows open(FileSlice slice) throws IOException;
    }

    @Override
    public StructType inferSchema(FileSlice file, Set<String> settled) throws IOException {
        if (options.format() == DataFormat.BINARY) {
            return (StructType) TypeMerger.plain(BinaryFileFormat.schema());
        }
        try {
            return switch (options.format()) {
                case PARQUET -> ParquetShapes.of(file);
                case AVRO -> (StructType) TypeMerger.plain(avroShape(file));
                default -> OrcTimestamps.shape(file);
            };
        } catch (IOException | RuntimeException e) {
            // This says so if the cause is that the file is compressed as a whole.
            file.open().close();
            throw e;
        }
    }

    @Override
    public FormatReader prepare(SparkSession spark, Scan scan, StructType required, List<Filter> filters) {
        boolean rescues = options.rescuedColumn()
                .filter(name -> TypeMerger.indexOf(required, name, true) >= 0)
                .isPresent();
        boolean copies = scan.rescueTarget() != null && options.rescuedColumn().isPresent();
        var inFolders = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        scan.files()
                .forEach(file -> inFolders.addAll(scan.folders().of(file.path()).keySet()));
        var byShape = new HashMap<StructType, Part>();
        var byPath = new HashMap<String, Part>();
        scan.shapes()
                .get()
                .forEach((path, shape) -> byPath.put(path, byShape.computeIfAbsent(shape, unused -> {
                    StructType wanted = TypeMerger.keep(
                            shape,
                            name -> rescues
                                    || TypeMerger.indexOf(required, name, false) >= 0
                                    || (copies && TypeMerger.indexOf(scan.schema(), name, false) < 0));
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
    public Records read(FileSlice slice, StructType columns) throws IOException {
        Part part = parts.get(slice.path());
        if (part == null) {
            // Inference has reported it as corrupt or missing, and the options say to skip those.
            return new Records(() -> null, () -> {});
        }
        StoredTypes.Decoder stored = StoredTypes.rows(part.shape(), columns);
        var converter = new RowConverter((StructType) stored.type(), columns, options);
        Rows open = part.opener().open(slice);
        var rows = open.rows();
        var count = new AtomicLong();
        return new Records(
                () -> {
                    if (!rows.hasNext()) {
                        return null;
                    }
                    long number = count.incrementAndGet();
                    var record = new ParsedRecord(columns.length(), null, () -> place(slice, part, number));
                    converter.fill((InternalRow) stored.decode().apply(rows.next(), record), record);
                    return record;
                },
                open.source());
    }

    private static String place(FileSlice slice, Part part, long number) {
        return part.skipsRows()
                ? "a row"
                : "row " + number
                        + (slice.isFirst() ? "" : " after byte " + slice.file().start());
    }

    private Part part(SparkSession spark, StructType shape, StructType wanted, List<Filter> filters) {
        if (options.format() == DataFormat.ORC && StoredTypes.areIn(shape)) {
            var reader = new OrcTimestamps(StoredTypes.stored(shape), StoredTypes.stored(wanted), filters);
            return new Part(wanted, !filters.isEmpty(), reader::read);
        }
        var settings = new HashMap<>(Map.of(FileFormat.OPTION_RETURNING_BATCH(), "false"));
        options.only("datetimeRebaseMode", "int96RebaseMode")
                .forEach((name, mode) -> settings.put(name, mode.toUpperCase(Locale.ROOT)));
        settings.putAll(options.only("avroSchema"));
        FileFormat format = switch (options.format()) {
            case PARQUET -> new org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat();
            case AVRO -> new org.apache.spark.sql.avro.AvroFileFormat();
            case ORC -> new org.apache.spark.sql.execution.datasources.orc.OrcFileFormat();
            default -> new BinaryFileFormat();
        };
        StructType all = options.format() == DataFormat.BINARY ? BinaryFileFormat.schema() : StoredTypes.stored(shape);
        Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> reader =
                format.buildReaderWithPartitionValues(
                        spark,
                        all,
                        new StructType(),
                        StoredTypes.stored(wanted),
                        Scala.seq(filters),
                        Scala.scalaMap(settings),
                        SparkSettings.hadoop(spark));
        boolean avro = options.format() == DataFormat.AVRO;
        return new Part(wanted, !filters.isEmpty(), slice -> {
            // Avro's reader takes the block after each marker that starts in the slice, even a block that came later.
            var rows = reader.apply(
                    avro ? slice.before(slice.file().fileSize() - DataFileConstants.SYNC_SIZE) : slice.file());
            return new Rows(rows, rows instanceof Closeable open ? open : () -> {});
        });
    }

    private StructType avroShape(FileSlice file) throws IOException {
        try (InputStream in = file.open();
                var records = new DataFileStream<>(in, new GenericDatumReader<>())) {
            // Avro's reader takes a block that is cut off for the end of the file.
            if (!options.flag("ignoreCorruptFiles", false)
                    && FileEnding.of(file.landed(), options, file.hadoop()).state() == FileEnding.State.CUT) {
                throw new EOFException("The last block is incomplete.");
            }
            Schema schema =
                    options.text("avroSchema").map(new Schema.Parser()::parse).orElse(records.getSchema());
            if (SchemaConverters.toSqlType(schema).dataType() instanceof StructType struct) {
                return struct;
            }
            throw ReadErrors.of("Its Avro schema is not a record.", "Write the values as fields of a record.");
        }
    }
}
