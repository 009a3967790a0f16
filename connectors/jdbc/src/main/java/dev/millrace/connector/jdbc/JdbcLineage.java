package dev.millrace.connector.jdbc;

import dev.millrace.connector.api.Source;
import io.openlineage.client.utils.DatasetIdentifier;
import io.openlineage.client.utils.jdbc.JdbcDatasetUtils;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Names the tables of databases by OpenLineage's naming conventions, so that other producers' events meet ours. */
final class JdbcLineage {
    private static final Pattern PART = Pattern.compile("[\\p{L}\\p{N}_$]+|\"[^\"]+\"|`[^`]+`|\\[[^]]+]");
    private static final Pattern NAME = Pattern.compile("(?:%1$s)(?:\\.(?:%1$s)){0,2}".formatted(PART));
    private static final Pattern CURRENT_SCHEMA = Pattern.compile("[?&]currentSchema=([^&,]+)");

    private JdbcLineage() {}

    /** A subquery stands for its tables. */
    static Source.LineageName of(Map<String, String> options) {
        String url = options.getOrDefault(JdbcSource.URL, "");
        String table = options.getOrDefault(JdbcSource.TABLE, options.getOrDefault("query", ""))
                .strip();
        DatasetIdentifier database = JdbcDatasetUtils.getDatasetIdentifier(
                StringUtils.substringBefore(url, "?"), new ArrayList<>(), new Properties());
        String namespace = database.getNamespace().replaceFirst("^sqlserver:", "mssql:");
        String scheme = StringUtils.substringBefore(namespace, ":");
        List<String> parts = new ArrayList<>();
        if (NAME.matcher(table).matches()) {
            PART.matcher(table).results().forEach(part -> parts.add(unquoted(part.group(), scheme)));
            if (parts.size() == 1 && scheme.equals("postgres")) {
                Matcher schema = CURRENT_SCHEMA.matcher(url);
                parts.add(0, schema.find() ? schema.group(1) : options.getOrDefault("currentSchema", "public"));
            } else if (parts.size() == 1 && scheme.equals("mssql")) {
                parts.add(0, "dbo");
            }
        } else {
            parts.add(StringUtils.normalizeSpace(table));
        }
        if (parts.size() < (scheme.equals("mysql") ? 2 : 3)
                && !database.getName().isEmpty()) {
            parts.add(0, database.getName());
        }
        return new Source.LineageName(namespace, String.join(".", parts));
    }

    private static String unquoted(String part, String scheme) {
        if ("\"`[".indexOf(part.charAt(0)) >= 0) {
            return part.substring(1, part.length() - 1);
        }
        return scheme.equals("postgres") ? part.toLowerCase(Locale.ROOT) : part;
    }
}
