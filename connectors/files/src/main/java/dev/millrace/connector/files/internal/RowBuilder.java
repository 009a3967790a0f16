package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.report.ProblemException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Makes rows of one file's records. Here it is decided that a value is read, is rescued, or stops the flow. */
final class RowBuilder {
    private final ReadOptions options;
    private final String path;
    private final BadRecords badRecords;
    private final DeclaredTimes declaredTimes;
    private final @Nullable RescuedPartWriter copies;
    private final int rescued;
    private final int corrupt;
    private final int[] required;
    private final int[] fromContent;
    private final StructType content;
    private final @Nullable Object[] row;
    private final Map<String, FolderValue> fromFolders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Consumer<ParsedRecord>> folderMismatches = new ArrayList<>();

    RowBuilder(RowLayout layout, String path, BadRecords badRecords, @Nullable RescuedPartWriter copies) {
        StructType schema = layout.schema();
        this.options = layout.options();
        this.path = path;
        this.badRecords = badRecords;
        this.declaredTimes = new DeclaredTimes(options, schema);
        this.copies = copies;
        this.rescued = layout.rescued();
        this.corrupt = layout.corrupt();
        this.required = Arrays.stream(layout.required().fieldNames())
                .mapToInt(schema::fieldIndex)
                .toArray();
        this.row = new Object[schema.length()];
        layout.folders().of(path).forEach((name, text) -> takeFromFolder(schema, name, text));
        this.fromContent = IntStream.range(0, row.length)
                .filter(i -> i != rescued && i != corrupt && !fromFolders.containsKey(schema.fields()[i].name()))
                .toArray();
        this.content = new StructType(
                Arrays.stream(fromContent).mapToObj(i -> schema.fields()[i]).toArray(StructField[]::new));
    }

    /** The columns that the file's content has to fill. */
    StructType content() {
        return content;
    }

    /** Null if the record is to be left out. */
    @Nullable
    InternalRow build(ParsedRecord record) {
        if (record.hasLeftovers() && !fromFolders.isEmpty()) {
            record.leftovers().properties().removeIf(field -> repeatsFolder(record, field.getKey(), field.getValue()));
        }
        folderMismatches.forEach(mismatch -> mismatch.accept(record));
        String fault = record.defect() == null && rescued < 0 ? record.mismatch() : record.defect();
        if (fault != null && !keeps(record, fault)) {
            return null;
        }
        for (int i = 0; i < fromContent.length; i++) {
            row[fromContent[i]] = record.values[i];
        }
        declaredTimes.check(record, row);
        if (corrupt >= 0) {
            row[corrupt] = fault == null ? null : UTF8String.fromString(record.text());
        }
        if (rescued >= 0) {
            row[rescued] = rescue(record);
        }
        var wanted = new Object[required.length];
        for (int i = 0; i < wanted.length; i++) {
            wanted[i] = row[required[i]];
        }
        var built = new GenericInternalRow(wanted);
        if (copies != null) {
            copy(record, built, copies);
        }
        return built;
    }

    /** A folder's value takes the column. Another one in the file is rescued, or else stops the flow. */
    private boolean repeatsFolder(ParsedRecord record, String name, JsonNode value) {
        FolderValue folder = fromFolders.get(name);
        boolean differs = folder != null && folder.differsFrom(value.toString());
        if (differs && rescued < 0 && !options.has("mode")) {
            throw stop(
                    record,
                    "the column %s has another value than the file's folder".formatted(name),
                    "Leave it out of the option partitionColumns to read the file's value, or set rescuedDataColumn to keep both.");
        }
        return folder != null && !differs;
    }

    private void copy(ParsedRecord record, InternalRow built, RescuedPartWriter to) {
        if (corrupt >= 0 && record.isUnread()) {
            record.leftovers().put(options.corruptColumn(), record.text());
        }
        if (record.hasLeftovers() && (rescued >= 0 || (corrupt >= 0 && row[corrupt] != null))) {
            to.take(record.leftovers(), record.place.get(), built);
        }
    }

    private boolean keeps(ParsedRecord record, String fault) {
        if (badRecords.take(record, fault) || options.is("mode", "DROPMALFORMED")) {
            return false;
        } else if (options.is("mode", "FAILFAST")) {
            throw stop(record, fault, "Correct or remove the file, or use another mode than FAILFAST.");
        }
        boolean losesValues = (record.isUnread() || record.mismatch() != null) && rescued < 0 && corrupt < 0;
        if (losesValues && !options.is("mode", "PERMISSIVE")) {
            String keep = options.spelling() == FileRead.Spelling.PATH ? "use read_files" : "set rescuedDataColumn";
            throw stop(
                    record,
                    fault,
                    "Correct the file or the column's type, or %s to keep such values%s."
                            .formatted(
                                    keep,
                                    options.format().isParsed()
                                            ? ", or set mode to PERMISSIVE to read them as NULL"
                                            : ""));
        }
        return true;
    }

    private @Nullable UTF8String rescue(ParsedRecord record) {
        if (record.isUnread() && corrupt < 0) {
            record.leftovers().put(options.corruptColumn(), record.text());
        }
        if (!record.hasLeftovers()) {
            return null;
        }
        ObjectNode leftovers = record.leftovers();
        if (options.rescuesPath() && !leftovers.has("_file_path")) {
            String json = leftovers.put("_file_path", LandedFile.display(path)).toString();
            leftovers.remove("_file_path");
            return UTF8String.fromString(json);
        }
        return UTF8String.fromString(leftovers.toString());
    }

    private void takeFromFolder(StructType schema, String name, String text) {
        int index = TypeMerger.indexOf(schema, name, false);
        if (index < 0) {
            return;
        }
        DataType type = schema.fields()[index].dataType();
        Object value = TextValues.forFolders(options)
                .converter(type, options.declares(name))
                .apply(text);
        fromFolders.put(name, new FolderValue(text, options));
        if (TextValues.isFailure(value)) {
            folderMismatches.add(record -> {
                record.enter(name);
                record.mismatch(ParsedRecord.quoted(text), type);
                record.leave();
            });
        } else {
            row[index] = value;
        }
    }

    private static ProblemException stop(ParsedRecord record, String fault, String remedy) {
        return ReadErrors.of("In %s, %s.".formatted(record.place.get(), fault), remedy, record.text());
    }
}
