package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import dev.millrace.connector.files.internal.JsonSplitter.Piece;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.SchemaHints;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.engine.spark.Scala;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;

/** JSON files. A line may hold one object, several, or an array of them. */
record JsonReader(ReadOptions options, SchemaHints hints) implements FormatReader {
    private interface Decoder<T> {
        /** Empty if the value at the parser is not a record. */
        Optional<T> decode(JsonParser parser, Piece piece) throws IOException;
    }

    @Override
    public StructType inferSchema(FileSlice file, Set<String> settled) throws IOException {
        if (options.has("singleVariantColumn")) {
            return Variants.onlyColumn(options);
        }
        JsonFactory factory = sparkOptions().buildJsonFactory();
        var inference = new JsonShapes(options, textValues(file));
        Decoder<StructType> shapeOf = (parser, piece) ->
                parser.isExpectedStartObjectToken() ? Optional.of((StructType) inference.of(parser)) : Optional.empty();
        List<StructType> malformed = List.of(new StructType().add(options.corruptColumn(), DataTypes.StringType));
        TypeMerger shapes = options.shapes();
        boolean typed = options.infersTypes();
        StructType merged = new StructType();
        StructType last = merged;
        boolean byOutline = inference.goesByOutline();
        var outlines = new JsonOutlines();
        try (var texts = new JsonSplitter(file, options, factory)) {
            for (Piece piece = texts.next(); piece != null; piece = texts.next()) {
                byte[] bytes = piece.line().utf8();
                if (byOutline && bytes != null && outlines.repeats(bytes)) {
                    continue;
                }
                for (StructType shape : records(piece, factory, shapeOf).orElse(malformed)) {
                    merged = shape.equals(last)
                            ? merged
                            : shapes.merge(merged, hints.retype(typed ? shape : asStrings(shape)));
                    last = shape;
                }
            }
        }
        return merged;
    }

    @Override
    public Records read(FileSlice slice, StructType columns) {
        JSONOptions json = sparkOptions();
        JsonFactory factory = json.buildJsonFactory();
        var values = new JsonValues(columns, options.declared(), json, textValues(slice), options.caseSensitive());
        boolean whole = options.has("singleVariantColumn");
        Decoder<ParsedRecord> decoder = whole ? variants(columns) : objects(columns, values);
        var plain = new PlainJson(columns, options.declared(), values, json);
        var texts = new JsonSplitter(slice, options, factory);
        var ready = new ArrayDeque<ParsedRecord>();
        return new Records(
                () -> {
                    for (Piece next; ready.isEmpty() && (next = texts.next()) != null; ) {
                        Piece piece = next;
                        byte[] bytes = piece.line().utf8();
                        var row = new Object[columns.length()];
                        if (!whole && bytes != null && plain.read(bytes, row)) {
                            return new ParsedRecord(row, piece::text, piece.place());
                        }
                        ready.addAll(records(piece, factory, decoder)
                                .orElseGet(() -> List.of(ParsedRecord.unreadable(
                                        columns.length(),
                                        piece.text(),
                                        piece.place(),
                                        "the record is not a valid JSON object"))));
                    }
                    return ready.poll();
                },
                texts);
    }

    @Override
    public boolean spansLines(FileSlice slice) throws IOException {
        try (var texts = new JsonSplitter(slice, options, sparkOptions().buildJsonFactory())) {
            return texts.next() != null && !texts.isByLine();
        }
    }

    private TextValues textValues(FileSlice file) {
        ColumnConventions.Sample sample = (characters, values) -> {
            JsonFactory factory = sparkOptions().buildJsonFactory();
            try (var texts = new JsonSplitter(file.whole(), options, factory)) {
                long left = characters;
                for (Piece piece; left > 0 && (piece = texts.next()) != null; ) {
                    left -= piece.text().length();
                    records(piece, factory, (parser, unused) -> strings(parser))
                            .ifPresent(found -> found.forEach(strings -> strings.forEach(values)));
                }
            }
        };
        return TextValues.forContent(options, new ColumnConventions(sample, ""));
    }

    /** The strings in each column of a record. A number of JSON has a point whoever wrote it, and so shows nothing. */
    private static Optional<Multimap<String, String>> strings(JsonParser parser) throws IOException {
        if (!parser.isExpectedStartObjectToken()) {
            return Optional.empty();
        }
        Multimap<String, String> strings = ArrayListMultimap.create();
        JsonStreamContext row = parser.getParsingContext();
        while (parser.nextToken() != null && parser.getParsingContext().getNestingDepth() >= row.getNestingDepth()) {
            if (parser.hasToken(JsonToken.VALUE_STRING)) {
                strings.put(row.getCurrentName(), parser.getText());
            }
        }
        return Optional.of(strings);
    }

    private static Decoder<ParsedRecord> objects(StructType columns, JsonValues values) {
        return (parser, piece) -> {
            if (!parser.isExpectedStartObjectToken()) {
                return Optional.empty();
            }
            var record = new ParsedRecord(new Object[columns.length()], piece::text, piece.place());
            values.read(parser, record);
            return Optional.of(record);
        };
    }

    private Decoder<ParsedRecord> variants(StructType columns) {
        int column = Variants.position(columns, options);
        return (parser, piece) -> Variants.parse(JsonSplitter.copy(parser)).map(variant -> {
            var record = new ParsedRecord(new Object[columns.length()], piece::text, piece.place());
            record.values[column] = variant;
            return record;
        });
    }

    /** All records of the piece, or empty if any part of it is malformed. */
    private <T> Optional<List<T>> records(Piece piece, JsonFactory factory, Decoder<T> decoder) throws IOException {
        var records = new ArrayList<T>(1);
        try (JsonParser parser = factory.createParser(piece.text())) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                boolean outerArray = token == JsonToken.END_ARRAY
                        || (token == JsonToken.START_ARRAY && !options.has("singleVariantColumn"));
                if (!outerArray
                        && decoder.decode(parser, piece).map(records::add).isEmpty()) {
                    return Optional.empty();
                }
            }
            return Optional.of(records);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    /** Without inferred types a column holds its JSON as text, unless a hint reaches into it. */
    private StructType asStrings(StructType shape) {
        return DataTypes.createStructType(Arrays.stream(shape.fields())
                .map(field -> {
                    boolean keepsForm = field.dataType() instanceof NullType || hints.mention(field.name());
                    DataType type = keepsForm
                            ? TypeMerger.withLeaves(
                                    field.dataType(), leaf -> leaf instanceof NullType ? leaf : DataTypes.StringType)
                            : DataTypes.StringType;
                    return DataTypes.createStructField(field.name(), type, true);
                })
                .toList());
    }

    private JSONOptions sparkOptions() {
        var settings = new HashMap<>(options.values());
        settings.keySet().removeAll(Set.of("singleVariantColumn", "encoding", "lineSep", "compression"));
        // Jackson would call a record with a long string malformed. Records have a limit of their own.
        settings.put("maxStringLen", String.valueOf(Integer.MAX_VALUE));
        return new JSONOptions(Scala.scalaMap(settings), options.zone(), options.corruptColumn());
    }
}
