package dev.millrace.connector.files.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** The option schemaHints: types for some columns, or for parts of them such as {@code items.element.price}. */
public record SchemaHints(List<Hint> hints) implements Serializable {
    public record Hint(List<String> path, DataType type) implements Serializable {}

    /** Stands for a schema, which declares every column. */
    public static final SchemaHints ALL = new SchemaHints(List.of(new Hint(List.of(), DataTypes.NullType)));

    private static final Pattern NAME = Pattern.compile("`((?:[^`]|``)++)`|[^\\s.`:]++");
    private static final Pattern HINT =
            Pattern.compile("(?s)(?<path>(?:%1$s)(?:\\.(?:%1$s))*+)\\s*:?\\s*(?<type>.+)".formatted(NAME));
    private static final Pattern TOKEN = Pattern.compile("(?s)`[^`]*`|'[^']*'|\"[^\"]*\"|.");

    public static SchemaHints parse(String text) {
        var hints = new ArrayList<Hint>();
        for (String entry : entries(text)) {
            Matcher parts = HINT.matcher(entry);
            if (!parts.matches()) {
                throw new IllegalArgumentException(entry);
            }
            List<String> path = NAME.matcher(parts.group("path"))
                    .results()
                    .map(name ->
                            name.group(1) == null ? name.group() : name.group(1).replace("``", "`"))
                    .toList();
            hints.add(new Hint(
                    path,
                    TypeMerger.plain(StructType.fromDDL("x " + parts.group("type"))
                            .fields()[0]
                            .dataType())));
        }
        return new SchemaHints(List.copyOf(hints));
    }

    public SchemaHints and(SchemaHints more) {
        return new SchemaHints(
                Stream.concat(hints.stream(), more.hints.stream()).toList());
    }

    /** Gives the hinted columns their types, adding those that are missing. */
    public StructType complete(StructType columns) {
        return apply(columns, true);
    }

    /** Gives their types to the hinted columns that are there. */
    public StructType retype(StructType columns) {
        return apply(columns, false);
    }

    /** Whether a hint names this column or a part of it. */
    public boolean mention(String column) {
        return hints.stream().anyMatch(hint -> startsWith(hint, column));
    }

    /** The hints for this field of a struct, with their paths from there on. */
    public SchemaHints inside(String field) {
        return declareAll()
                ? this
                : new SchemaHints(hints.stream()
                        .filter(hint -> startsWith(hint, field))
                        .map(SchemaHints::rest)
                        .toList());
    }

    /** The hints for the elements of an array, which a path may name or not. */
    public SchemaHints elements() {
        return new SchemaHints(hints.stream()
                .map(hint -> startsWith(hint, "element") ? rest(hint) : hint)
                .toList());
    }

    /** Whether the value that {@link #inside} has led to has a type that someone chose. */
    public boolean declareAll() {
        return hints.stream().anyMatch(hint -> hint.path().isEmpty());
    }

    private static boolean startsWith(Hint hint, String step) {
        return !hint.path().isEmpty() && hint.path().get(0).equalsIgnoreCase(step);
    }

    private static Hint rest(Hint hint) {
        return new Hint(List.copyOf(hint.path().subList(1, hint.path().size())), hint.type());
    }

    private StructType apply(StructType columns, boolean add) {
        DataType type = columns;
        for (Hint hint : hints) {
            type = apply(type, hint.path(), /* hinted= */ hint.type(), add);
        }
        return (StructType) type;
    }

    private static DataType apply(DataType type, List<String> path, DataType hinted, boolean add) {
        if (path.isEmpty()) {
            return hinted;
        }
        String step = path.get(0);
        List<String> rest = path.subList(1, path.size());
        if (type instanceof StructType struct) {
            int index = TypeMerger.indexOf(struct, step, false);
            if (index >= 0) {
                return TypeMerger.withType(struct, index, apply(struct.fields()[index].dataType(), rest, hinted, add));
            }
            return add ? struct.add(step, apply(DataTypes.NullType, rest, hinted, true)) : struct;
        } else if (type instanceof ArrayType array) {
            // As in a query, items.price reaches into the elements without naming them.
            return DataTypes.createArrayType(
                    apply(array.elementType(), step.equals("element") ? rest : path, hinted, add));
        } else if (type instanceof MapType map) {
            return step.equals("key")
                    ? DataTypes.createMapType(apply(map.keyType(), rest, hinted, add), map.valueType())
                    : DataTypes.createMapType(
                            map.keyType(), apply(map.valueType(), step.equals("value") ? rest : path, hinted, add));
        }
        DataType empty = step.equals("element") ? DataTypes.createArrayType(DataTypes.NullType) : new StructType();
        return add ? apply(empty, path, hinted, true) : type;
    }

    /** Splits at the commas that are outside brackets and quotes. */
    private static List<String> entries(String text) {
        var entries = new ArrayList<String>();
        int start = 0;
        int depth = 0;
        for (Matcher token = TOKEN.matcher(text); token.find(); ) {
            char first = token.group().charAt(0);
            if (first == '<' || first == '(') {
                depth++;
            } else if (first == '>' || first == ')') {
                depth--;
            } else if (first == ',' && depth == 0) {
                entries.add(text.substring(start, token.start()));
                start = token.end();
            }
        }
        entries.add(text.substring(start));
        return entries.stream()
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }
}
