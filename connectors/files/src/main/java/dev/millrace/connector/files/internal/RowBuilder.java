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

/** Makes rows of one file's drafts. Here it is decided that a value is read, is rescued, or stops the flow. */
final class RowBuilder {
    private final ReadOptions options;
    private final String path;
    private final BadRecords badRecords;
    private final DeclaredTimes tableMoments;
    private final @Nullable RescuedCopies copies;
    private final int rescued;
    private final int corrupt;
    private final int[] required;
    private final int[] fromContent;
    private final StructType content;
    private final @Nullable Object[] row;
    private final Map<String, FolderValue> fromFolders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Consumer<ParsedRecord>> folderMisfits = new ArrayList<>();

    RowBuilder(RowLayout layout, String path, BadRecords badRecords, @Nullable RescuedCopies copies) {
        StructType schema = layout.schema();
        this.options = layout.options();
        this.path = path;
        this.badRecords = badRecords;
        this.tableMoments = new DeclaredTimes(options, schema);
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
    InternalRow build(ParsedRecord draft) {
        if (draft.hasLeftovers() && !fromFolders.isEmpty()) {
            draft.leftovers().properties().removeIf(field -> repeatsFolder(draft, field.getKey(), field.getValue()));
        }
        folderMisfits.forEach(misfit -> misfit.accept(draft));
        String fault = draft.flaw() == null && rescued < 0 ? draft.misfit() : draft.flaw();
        if (fault != null && !keeps(draft, fault)) {
            return null;
        }
        for (int i = 0; i < fromContent.length; i++) {
            row[fromContent[i]] = draft.values[i];
        }
        tableMoments.check(draft, row);
        if (corrupt >= 0) {
            row[corrupt] = fault == null ? null : UTF8String.fromString(draft.text());
        }
        if (rescued >= 0) {
            row[rescued] = rescue(draft);
        }
        var wanted = new Object[required.length];
        for (int i = 0; i < wanted.length; i++) {
            wanted[i] = row[required[i]];
        }
        var built = new GenericInternalRow(wanted);
        if (copies != null) {
            copy(draft, built, copies);
        }
        return built;
    }

    /** A folder's value takes the column. Another one in the file is rescued, or else stops the flow. */
    private boolean repeatsFolder(ParsedRecord draft, String name, JsonNode value) {
        FolderValue folder = fromFolders.get(name);
        boolean differs = folder != null && folder.differsFrom(value.toString());
        if (differs && rescued < 0 && !options.has("mode")) {
            throw stop(
                    draft,
                    "the column %s has another value than the file's folder".formatted(name),
                    "Leave it out of the option partitionColumns to read the file's value, or set rescuedDataColumn to keep both.");
        }
        return folder != null && !differs;
    }

    private void copy(ParsedRecord draft, InternalRow built, RescuedCopies to) {
        if (corrupt >= 0 && draft.isUnread()) {
            draft.leftovers().put(options.corruptColumn(), draft.text());
        }
        if (draft.hasLeftovers() && (rescued >= 0 || (corrupt >= 0 && row[corrupt] != null))) {
            to.take(draft.leftovers(), draft.place.get(), built);
        }
    }

    private boolean keeps(ParsedRecord draft, String fault) {
        if (badRecords.take(draft, fault) || options.is("mode", "DROPMALFORMED")) {
            return false;
        } else if (options.is("mode", "FAILFAST")) {
            throw stop(draft, fault, "Correct or remove the file, or use another mode than FAILFAST.");
        }
        boolean losesValues = (draft.isUnread() || draft.misfit() != null) && rescued < 0 && corrupt < 0;
        if (losesValues && !options.is("mode", "PERMISSIVE")) {
            String keep = options.spelling() == FileRead.Spelling.PATH ? "use read_files" : "set rescuedDataColumn";
            throw stop(
                    draft,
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

    private @Nullable UTF8String rescue(ParsedRecord draft) {
        if (draft.isUnread() && corrupt < 0) {
            draft.leftovers().put(options.corruptColumn(), draft.text());
        }
        if (!draft.hasLeftovers()) {
            return null;
        }
        ObjectNode leftovers = draft.leftovers();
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
        if (TextValues.isMisfit(value)) {
            folderMisfits.add(draft -> {
                draft.enter(name);
                draft.misfit(ParsedRecord.quoted(text), type);
                draft.leave();
            });
        } else {
            row[index] = value;
        }
    }

    private static ProblemException stop(ParsedRecord draft, String fault, String remedy) {
        return ReadErrors.of("In %s, %s.".formatted(draft.place.get(), fault), remedy, draft.text());
    }
}
