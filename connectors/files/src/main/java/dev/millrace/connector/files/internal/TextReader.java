package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.options.ReadOptions;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Text files: a row for each line, or for each file. */
record TextReader(ReadOptions options) implements FormatReader {

    @Override
    public StructType inferSchema(FileSlice file, Set<String> settled) {
        return new StructType().add("value", DataTypes.StringType);
    }

    @Override
    public Records read(FileSlice slice, StructType columns) throws IOException {
        if (columns.isEmpty() || !(columns.fields()[0].dataType() instanceof StringType)) {
            throw ReadErrors.of(
                    "Text is read into the first column, which is not a STRING.", "Correct the option schema.");
        }
        if (options.flag("wholeText", false)) {
            try (Reader whole =
                    Lines.reader(new RecordLimit(slice.open(), options.maxRecordBytes()), options.charset())) {
                var one = new ArrayDeque<>(
                        List.of(record(columns, Lines.withoutMark(IOUtils.toString(whole)), () -> "the file")));
                return new Records(one::poll, () -> {});
            } catch (CharacterCodingException e) {
                throw Lines.wrongEncoding(options.charset());
            }
        }
        var lines = new Lines(slice, options);
        return new Records(
                () -> {
                    String line = lines.next();
                    return line == null ? null : record(columns, line, lines.place());
                },
                lines);
    }

    private static ParsedRecord record(StructType columns, String text, Supplier<String> place) {
        var record = new ParsedRecord(columns.length(), text, place);
        record.values[0] = UTF8String.fromString(text);
        return record;
    }
}
