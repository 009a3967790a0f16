package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.protocol.Json;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A partition folder's value, which the files in it may also hold, in their own spelling. */
final class FolderValue {
    private static final List<DataType> SPELLED_IN_MANY_WAYS = List.of(
            DataTypes.createDecimalType(38, 12), DataTypes.DateType, DataTypes.TimestampType, DataTypes.BooleanType);

    private final String text;
    private final TextValues inFolder;
    private final TextValues inFile;

    /** Rows mostly repeat the value of the row before. */
    private String lastJson = "null";

    private boolean lastDiffers;

    FolderValue(String text, ReadOptions options) {
        this.text = text;
        this.inFolder = TextValues.forFolders(options);
        this.inFile = TextValues.forContent(options, null);
    }

    /** Whether the file has another value. An empty one is none, and 1 is the same as the folder's 01. */
    boolean differsFrom(String json) {
        if (!json.equals(lastJson)) {
            String own = unquoted(json);
            lastJson = json;
            lastDiffers = !json.equals("null")
                    && !own.isBlank()
                    && !own.strip().equals(text.strip())
                    && SPELLED_IN_MANY_WAYS.stream().noneMatch(type -> isSameAs(type, own));
        }
        return lastDiffers;
    }

    private boolean isSameAs(DataType type, String own) {
        Object value = inFolder.converter(type, true).apply(text);
        return value != null
                && !TextValues.isFailure(value)
                && value.equals(inFile.converter(type, true).apply(own));
    }

    private static String unquoted(String json) {
        try {
            return json.startsWith("\"") ? Json.MAPPER.readTree(json).asText() : json;
        } catch (JsonProcessingException e) {
            return json;
        }
    }
}
