package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.internal.CsvRows.Line;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.SchemaHints;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** CSV files. Each file's own header says which cell is which column. */
record CsvReader(ReadOptions options) implements FormatReader {

    @Override
    public StructType inferSchema(FileSlice file, Set<String> settled) throws IOException {
        try (var csv = CsvFile.open(file, options)) {
            if (options.has("singleVariantColumn")) {
                return Variants.onlyColumn(options);
            }
            CsvHeader header = csv.header();
            SchemaHints hints = options.hints();
            IntPredicate wantsType =
                    i -> options.infersTypes() && !settled.contains(header.name(i)) && !hints.mention(header.name(i));
            var types = new ArrayList<DataType>();
            var typed = new BitSet();
            TextValues values = csv.values(file, options);
            var byColumn = new ArrayList<TextValues>();
            IntConsumer widenTo = width -> {
                while (types.size() < width) {
                    typed.set(types.size(), wantsType.test(types.size()));
                    byColumn.add(values.inColumn(header.name(types.size())));
                    types.add(DataTypes.NullType);
                }
            };
            widenTo.accept(header.names().size());
            boolean headerSuffices = typed.isEmpty()
                    && options.hasHeader()
                    && IntStream.range(0, types.size()).allMatch(header::isNamed);
            for (Line line; !headerSuffices && (line = csv.rows().next()) != null; ) {
                List<@Nullable String> cells = line.cells();
                widenTo.accept(options.hasHeader() ? 0 : cells.size());
                // Cells past the header suggest a stray separator, which would shift values into the wrong columns.
                if (header.isRepeatedBy(line) || hasCellsPast(types.size(), line, csv.dialect())) {
                    continue;
                }
                for (int i = 0; i < Math.min(types.size(), cells.size()); i++) {
                    if (typed.get(i)) {
                        types.set(i, byColumn.get(i).infer(types.get(i), cells.get(i)));
                    } else if (!csv.dialect().isEmpty(cells.get(i))) {
                        types.set(i, DataTypes.StringType);
                    }
                }
            }
            return DataTypes.createStructType(IntStream.range(0, types.size())
                    .filter(i -> header.isNamed(i) || !options.hasHeader() || !(types.get(i) instanceof NullType))
                    .mapToObj(i -> DataTypes.createStructField(header.name(i), types.get(i), true))
                    .toList());
        }
    }

    @Override
    public Records read(FileSlice slice, StructType columns) throws IOException {
        var csv = CsvFile.open(slice, options);
        try {
            CsvHeader header = csv.header();
            CsvRows rows = csv.rows();
            TextValues values = csv.values(slice, options);
            Function<Line, ParsedRecord> decode = options.has("singleVariantColumn")
                    ? variants(header, columns, values)
                    : cells(header, columns, csv.dialect(), values);
            return new Records(
                    () -> {
                        Line line = rows.next();
                        while (line != null && header.isRepeatedBy(line)) {
                            line = rows.next();
                        }
                        if (line == null) {
                            return null;
                        }
                        return line.defect() == null
                                ? decode.apply(line)
                                : ParsedRecord.unreadable(columns.length(), line.text(), line.place(), line.defect());
                    },
                    csv);
        } catch (RuntimeException e) {
            csv.close();
            throw e;
        }
    }

    @Override
    public boolean spansLines(FileSlice slice) throws IOException {
        try (var csv = CsvFile.open(slice, options)) {
            return csv.rows().hasOpenLine();
        }
    }

    private Function<Line, ParsedRecord> cells(
            CsvHeader header, StructType columns, CsvDialect dialect, TextValues values) {
        int[] binding = CsvBinding.of(header, columns, options);
        SchemaHints declared = options.declared();
        var converters = new ArrayList<Function<String, @Nullable Object>>();
        for (int i = 0; i < binding.length; i++) {
            StructField field = binding[i] < 0 ? null : columns.fields()[binding[i]];
            converters.add(
                    field == null
                            ? cell -> null
                            : values.inColumn(header.name(i))
                                    .converter(
                                            field.dataType(),
                                            declared.inside(field.name()).declareAll()));
        }
        return line -> {
            var record = new ParsedRecord(columns.length(), line.text(), line.place());
            for (int i = 0; i < line.cells().size(); i++) {
                String cell = line.cells().get(i);
                int column = i < binding.length ? binding[i] : -1;
                Object value =
                        cell == null || column < 0 ? null : converters.get(i).apply(cell);
                if (cell != null && value instanceof FailedConversion failure) {
                    record.enter(columns.fields()[column].name());
                    record.mismatch(failure, ParsedRecord.quoted(cell), columns.fields()[column].dataType());
                    record.leave();
                } else if (column >= 0) {
                    record.values[column] = value;
                } else if (cell != null && !dialect.isEmpty(cell)) {
                    record.enter(header.name(i));
                    record.unknown(ParsedRecord.quoted(cell));
                    record.leave();
                    if (i >= binding.length) {
                        record.lose("there are too many cells");
                    }
                }
            }
            if (line.cells().size() != binding.length) {
                checkWidth(record, line, binding.length, dialect);
            }
            return record;
        };
    }

    /** Empty cells past the last column are a spreadsheet's padding. */
    private void checkWidth(ParsedRecord record, Line line, int expected, CsvDialect dialect) {
        if (line.cells().size() > expected
                && !options.has("ignoreLeadingWhiteSpace")
                && line.text().contains(dialect.separator() + " " + dialect.quote())) {
            throw ReadErrors.of(
                    "In %s, a space comes before a quote, so the quoted cell was split."
                            .formatted(line.place().get()),
                    "Set the option ignoreLeadingWhiteSpace to true.");
        }
        if (line.cells().size() < expected || hasCellsPast(expected, line, dialect)) {
            record.malformed("there are %d cells where %d are expected"
                    .formatted(line.cells().size(), expected));
        }
    }

    private static boolean hasCellsPast(int count, Line line, CsvDialect dialect) {
        return line.cells().size() > count && !line.cells().stream().skip(count).allMatch(dialect::isEmpty);
    }

    private Function<Line, ParsedRecord> variants(CsvHeader header, StructType columns, TextValues values) {
        int column = Variants.position(columns, options);
        var variants = new TextVariants(values, true);
        return line -> {
            var record = new ParsedRecord(columns.length(), line.text(), line.place());
            record.values[column] = variants.cells(
                    IntStream.range(0, line.cells().size())
                            .mapToObj(header::name)
                            .toList(),
                    line.cells());
            return record;
        };
    }
}
