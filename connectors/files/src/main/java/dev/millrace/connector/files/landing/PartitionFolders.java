package dev.millrace.connector.files.landing;

import dev.millrace.connector.files.options.ReadOptions;
import java.io.Serializable;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads column values from folder names such as {@code day=2025-01-31}.
 *
 * @param root folders above it do not count
 * @param only the names that count, or null if all do
 */
public record PartitionFolders(String root, @Nullable List<String> only) implements Serializable {
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    private static final Pattern FOLDER = Pattern.compile("/([^/=]+)=([^/]*)(?=/)");
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

    public PartitionFolders(String root, ReadOptions options) {
        this(root, options.partitionColumns().orElse(null));
    }

    /** The values in the file's path, outermost first. An empty one means NULL. */
    public Map<String, String> of(String path) {
        var values = new LinkedHashMap<String, String>();
        for (Matcher folder = FOLDER.matcher(path.startsWith(root) ? path.substring(root.length()) : "");
                folder.find(); ) {
            String name = unescape(folder.group(1));
            if (only == null || only.stream().anyMatch(name::equalsIgnoreCase)) {
                values.put(name, folder.group(2).equals(NULL_VALUE) ? "" : unescape(folder.group(2)));
            }
        }
        return values;
    }

    private static String unescape(String text) {
        return ESCAPES.matcher(text)
                .replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), StandardCharsets.UTF_8)));
    }
}
