package dev.millrace.runner.spark.formats;

import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.files.schema.Hints;
import dev.millrace.runner.spark.Scala;
import dev.millrace.runner.spark.formats.CsvRows.Line;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.csv.CSVOptions;
import org.apache.spark.sql.catalyst.csv.UnivocityParser;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/** CSV files. Each file's own header says which cell is which column. */
record CsvReader(ReadOptions options) implements FormatReader {

    @Override
    public StructType survey(Slice file, Set<String> settled) throws IOException {
        var dialect = new CsvDialect(options);
        try (var rows = new CsvRows(file, options, dialect)) {
            CsvHeader header = CsvHeader.take(rows, options, dialect);
            if (options.has("singleVariantColumn")) {
                return Variants.onlyColumn(options);
            }
            boolean typed = options.infersTypes() && !(options.hasHeader() && settled.containsAll(header.names()));
            boolean headerSuffices = !typed
                    && options.hasHeader()
                    && IntStream.range(0, header.names().size()).allMatch(header::isNamed);
            var types = new ArrayList<>(Collections.nCopies(header.names().size(), DataTypes.NullType));
            var values = TextValues.forContent(options);
            for (Line line; !headerSuffices && (line = rows.next()) != null; ) {
                while (!options.hasHeader() && types.size() < line.cells().size()) {
                    types.add(DataTypes.NullType);
                }
                // Cells past the header suggest a stray separator, which would shift values into the wrong columns.
                if (header.isRepeatedBy(line)
                        || line.cells().stream().skip(types.size()).anyMatch(cell -> !dialect.isEmpty(cell))) {
                    continue;
                }
                for (int i = 0; i < Math.min(types.size(), line.cells().size()); i++) {
                    String cell = line.cells().get(i);
                    types.set(
                            i,
                            typed || dialect.isEmpty(cell) ? values.infer(types.get(i), cell) : DataTypes.StringType);
                }
            }
            return DataTypes.createStructType(IntStream.range(0, types.size())
                    .filter(i -> header.isNamed(i) || !options.hasHeader() || !(types.get(i) instanceof NullType))
                    .mapToObj(i -> DataTypes.createStructField(header.name(i), types.get(i), true))
                    .toList());
        }
    }

    @Override
    public Records read(Slice slice, StructType columns) throws IOException {
        var dialect = new CsvDialect(options);
        var rows = new CsvRows(slice, options, dialect);
        try {
            CsvHeader header = slice.isFirst() ? CsvHeader.take(rows, options, dialect) : headerOf(slice, dialect);
            Function<Line, Draft> decode =
                    options.has("singleVariantColumn") ? variants(header, columns) : cells(header, columns, dialect);
            return new Records(
                    () -> {
                        Line line = rows.next();
                        while (line != null && header.isRepeatedBy(line)) {
                            line = rows.next();
                        }
                        if (line == null) {
                            return null;
                        }
                        return line.flaw() == null
                                ? decode.apply(line)
                                : Draft.unreadable(columns.length(), line.text(), line.place(), line.flaw());
                    },
                    rows);
        } catch (RuntimeException e) {
            rows.close();
            throw e;
        }
    }

    private CsvHeader headerOf(Slice slice, CsvDialect dialect) throws IOException {
        try (var start = new CsvRows(slice.whole(), options, dialect)) {
            return CsvHeader.take(start, options, dialect);
        }
    }

    private Function<Line, Draft> cells(CsvHeader header, StructType columns, CsvDialect dialect) {
        int[] binding = CsvBinding.of(header, columns, options);
        var values = TextValues.forContent(options);
        Hints hints = options.hints();
        var converters = Arrays.stream(columns.fields())
                .map(field -> values.converter(field.dataType(), options.has("schema") || hints.mention(field.name())))
                .toList();
        return line -> {
            var draft = new Draft(columns.length(), line.text(), line.place());
            for (int i = 0; i < line.cells().size(); i++) {
                String cell = line.cells().get(i);
                int column = i < binding.length ? binding[i] : -1;
                Object value = cell == null || column < 0
                        ? null
                        : converters.get(column).apply(cell);
                if (cell != null && TextValues.isMisfit(value)) {
                    draft.enter(columns.fields()[column].name());
                    draft.misfit(Draft.quoted(cell), columns.fields()[column].dataType());
                    draft.leave();
                } else if (column >= 0) {
                    draft.values[column] = value;
                } else if (cell != null && !dialect.isEmpty(cell)) {
                    draft.enter(header.name(i));
                    draft.unknown(Draft.quoted(cell));
                    draft.leave();
                    if (i >= binding.length) {
                        draft.lose("there are too many cells");
                    }
                }
            }
            if (line.cells().size() != binding.length) {
                checkWidth(draft, line, binding.length, dialect);
            }
            return draft;
        };
    }

    /** Empty cells past the last column are a spreadsheet's padding. */
    private void checkWidth(Draft draft, Line line, int expected, CsvDialect dialect) {
        if (line.cells().size() > expected
                && !options.has("ignoreLeadingWhiteSpace")
                && line.text().contains(dialect.separator() + " " + dialect.quote())) {
            throw Faults.of(
                    "In %s, a space comes before a quote, so the quoted cell was split."
                            .formatted(line.place().get()),
                    "Set the option ignoreLeadingWhiteSpace to true.");
        }
        if (line.cells().size() < expected
                || !line.cells().stream().skip(expected).allMatch(dialect::isEmpty)) {
            draft.malformed("there are %d cells where %d are expected"
                    .formatted(line.cells().size(), expected));
        }
    }

    private Function<Line, Draft> variants(CsvHeader header, StructType columns) {
        int column = Variants.position(columns, options);
        var settings = options.only(
                "singleVariantColumn", "nullValue", "dateFormat", "timestampFormat", "locale", "preferDate");
        var parser = new UnivocityParser(
                Variants.onlyColumn(options), new CSVOptions(Scala.scalaMap(settings), false, options.zone()));
        return line -> {
            var draft = new Draft(columns.length(), line.text(), line.place());
            parser.headerColumnNames_$eq(
                    Option.apply(IntStream.range(0, line.cells().size())
                            .mapToObj(header::name)
                            .toArray(String[]::new)));
            draft.values[column] = parser.convertSingleVariantRow(
                            line.cells().toArray(String[]::new), UTF8String.fromString(line.text()))
                    .getVariant(0);
            return draft;
        };
    }
}
