package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** One record as a reader found it: the values that fit their columns, and all that did not. */
final class ParsedRecord {
    final @Nullable Object[] values;

    /** The record as it was written, if the format is text. */
    private final Supplier<@Nullable String> text;

    /** Its place in the file, such as "line 7". */
    final Supplier<String> place;

    /** The fields and array positions that lead to the value being read. */
    private final List<Object> path = new ArrayList<>(4);

    private @Nullable ObjectNode leftovers;
    private @Nullable String mismatch;
    private @Nullable String defect;
    private boolean unread;

    ParsedRecord(int columns, @Nullable String text, Supplier<String> place) {
        this(new Object[columns], () -> text, place);
    }

    ParsedRecord(@Nullable Object[] values, Supplier<@Nullable String> text, Supplier<String> place) {
        this.values = values;
        this.text = text;
        this.place = place;
    }

    /** A record of which no value could be read. */
    static ParsedRecord unreadable(int columns, String text, Supplier<String> place, String defect) {
        var record = new ParsedRecord(columns, text, place);
        record.malformed(defect);
        record.unread = true;
        return record;
    }

    static String quoted(String text) {
        return TextNode.valueOf(text).toString();
    }

    @Nullable
    String text() {
        return text.get();
    }

    void enter(Object fieldOrPosition) {
        path.add(fieldOrPosition);
    }

    void leave() {
        path.remove(path.size() - 1);
    }

    /** The outermost field that has been entered. */
    String column() {
        return path.get(0).toString();
    }

    /** Keeps the value of a field that no column is named after. */
    void unknown(String json) {
        ObjectNode parent = leftovers();
        for (Object step : path.subList(0, path.size() - 1)) {
            parent = parent.get(step.toString()) instanceof ObjectNode child
                    ? child
                    : parent.putObject(freeKey(parent, step));
        }
        parent.putRawValue(freeKey(parent, path.get(path.size() - 1)), new RawValue(json));
    }

    /** Keeps a value that its column cannot hold. */
    void mismatch(String json, DataType type) {
        unknown(json);
        // Only the column is named: further down, the path may hold the keys of a map, which are values.
        lose("a value in column %s does not fit the type %s"
                .formatted(column(), type.typeName().toUpperCase(Locale.ROOT)));
    }

    /** The same for a converter's failure. A value that only an option can settle stops the flow. */
    void mismatch(FailedConversion failure, String json, DataType type) {
        if (failure.ambiguity != null) {
            throw ReadErrors.of(
                    "In %s, column %s, %s.".formatted(place.get(), column(), failure.ambiguity), failure.remedy, json);
        }
        mismatch(json, type);
    }

    /** Says that a value is lost unless it is rescued. */
    void lose(String why) {
        mismatch = mismatch == null ? why : mismatch;
    }

    /** Says that the record breaks the rules of its format. */
    void malformed(String why) {
        defect = why;
    }

    @Nullable
    String mismatch() {
        return mismatch;
    }

    @Nullable
    String defect() {
        return defect;
    }

    boolean isUnread() {
        return unread;
    }

    boolean hasLeftovers() {
        return leftovers != null && !leftovers.isEmpty();
    }

    ObjectNode leftovers() {
        if (leftovers == null) {
            leftovers = JsonNodeFactory.instance.objectNode();
        }
        return leftovers;
    }

    private static String freeKey(ObjectNode parent, Object name) {
        String key = name.toString();
        for (int copy = 2; parent.has(key); copy++) {
            key = name + "_" + copy;
        }
        return key;
    }
}
