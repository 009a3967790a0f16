package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.engine.spark.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.orc.TypeDescription.Category;
import org.apache.orc.mapred.OrcInputFormat;
import org.apache.orc.mapred.OrcList;
import org.apache.orc.mapred.OrcMap;
import org.apache.orc.mapred.OrcStruct;
import org.apache.orc.mapred.OrcTimestamp;
import org.apache.orc.mapreduce.OrcMapreduceRecordReader;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.execution.datasources.RecordReaderIterator;
import org.apache.spark.sql.execution.datasources.orc.OrcDeserializer;
import org.apache.spark.sql.execution.datasources.orc.OrcFilters;
import org.apache.spark.sql.execution.datasources.orc.OrcUtils;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Reads ORC files that have timestamps. Spark's own reader drops their nanoseconds, and refuses those with a time zone. So
 * it is handed each as bytes, for {@link StoredTypes}.
 *
 * @param all the file's columns, as they are stored
 * @param wanted those to read
 */
record OrcTimestamps(StructType all, StructType wanted, List<Filter> filters) implements Serializable {

    /** The columns of any ORC file. */
    static StructType shape(FileSlice file) throws IOException {
        try (Reader reader = open(file)) {
            TypeDescription written = reader.getSchema();
            var stored = (StructType) TypeMerger.plain(OrcUtils.toCatalystSchema(bare(written)));
            return DataTypes.createStructType(IntStream.range(0, stored.length())
                    .mapToObj(i -> StoredTypes.column(
                            stored.fields()[i],
                            encodings(written.getChildren().get(i)).toList()))
                    .toList());
        }
    }

    TypedReader.Rows read(FileSlice slice) throws IOException {
        int[] columns =
                Arrays.stream(wanted.fieldNames()).mapToInt(all::fieldIndex).toArray();
        try (Reader reader = open(slice)) {
            String included = Arrays.stream(columns).mapToObj(String::valueOf).collect(Collectors.joining(","));
            Reader.Options options = reader.options()
                    .range(slice.file().start(), slice.file().length())
                    .include(OrcInputFormat.parseInclude(reader.getSchema(), included));
            Scala.optional(OrcFilters.createFilter(all, Scala.seq(filters)))
                    .ifPresent(search -> options.searchArgument(search, all.fieldNames()));
            var records = new RecordReaderIterator<>(new OrcMapreduceRecordReader<OrcStruct>(reader, options));
            var rows = new OrcDeserializer(wanted, columns);
            return new TypedReader.Rows(records.map(row -> rows.deserialize((OrcStruct) asBytes(row))), records);
        }
    }

    private static Reader open(FileSlice file) throws IOException {
        return OrcFile.createReader(file.file().toPath(), OrcFile.readerOptions(file.hadoop()));
    }

    private static boolean isTimestamp(TypeDescription type) {
        return type.getCategory() == Category.TIMESTAMP || type.getCategory() == Category.TIMESTAMP_INSTANT;
    }

    private static Stream<String> encodings(TypeDescription type) {
        return type.getChildren() == null
                ? Stream.of(isTimestamp(type) ? ForeignType.MICROS_AND_NANOS : ForeignType.PLAIN)
                : type.getChildren().stream().flatMap(OrcTimestamps::encodings);
    }

    private static TypeDescription bare(TypeDescription type) {
        List<TypeDescription> parts = type.getChildren();
        return switch (type.getCategory()) {
            case TIMESTAMP, TIMESTAMP_INSTANT -> TypeDescription.createBinary();
            case LIST -> TypeDescription.createList(bare(parts.get(0)));
            case MAP -> TypeDescription.createMap(bare(parts.get(0)), bare(parts.get(1)));
            case STRUCT -> {
                TypeDescription struct = TypeDescription.createStruct();
                for (int i = 0; i < parts.size(); i++) {
                    struct.addField(type.getFieldNames().get(i), bare(parts.get(i)));
                }
                yield struct;
            }
            default -> type.clone();
        };
    }

    /** In place. ORC's reader makes a new value wherever it finds one of another class. */
    @SuppressWarnings({"unchecked", "rawtypes"}) // ORC's containers are raw.
    private static @Nullable WritableComparable asBytes(@Nullable WritableComparable value) {
        if (value instanceof OrcTimestamp time) {
            return new BytesWritable(ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                    .putLong(DateTimeUtils.fromJavaTimestamp(time))
                    .putInt(time.getNanos() % 1000)
                    .array());
        } else if (value instanceof OrcStruct struct) {
            for (int i = 0; i < struct.getNumFields(); i++) {
                struct.setFieldValue(i, asBytes(struct.getFieldValue(i)));
            }
        } else if (value instanceof OrcList list) {
            list.replaceAll(element -> asBytes((WritableComparable) element));
        } else if (value instanceof OrcMap map) {
            var entries = new HashMap<WritableComparable, WritableComparable>(map);
            map.clear();
            entries.forEach((key, entry) -> map.put(asBytes(key), asBytes(entry)));
        }
        return value;
    }
}
