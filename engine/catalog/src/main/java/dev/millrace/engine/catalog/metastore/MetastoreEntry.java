package dev.millrace.engine.catalog.metastore;

import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A metastore's entry for a table.
 *
 * @param location null for a view
 * @param format in lower case
 */
public record MetastoreEntry(@Nullable String location, String format, Map<String, String> properties) {
    static final String DELTA = "delta";

    public boolean isDeltaAt(Path folder) {
        return format.equals(DELTA)
                && location != null
                && spelling(new Path(location)).equals(spelling(folder));
    }

    /** The same for all the ways in which engines write one folder. */
    private static List<String> spelling(Path folder) {
        URI uri = folder.toUri();
        return List.of(
                Objects.requireNonNullElse(uri.getScheme(), "file").replaceFirst("^s3[an]$", "s3"),
                Objects.requireNonNullElse(uri.getAuthority(), ""),
                uri.getPath());
    }

    /** Throws unless it is a Delta table. */
    public Path folder(TableName name) {
        if (!format.equals(DELTA) || location == null) {
            throw new ProblemException(
                    Reason.Unsupported,
                    "%s is listed with the format %s, and only Delta tables are read by name.".formatted(name, format),
                    location == null
                            ? "Write its query out."
                            : "Read its files with read_files('%s').".formatted(location));
        }
        return new Path(location);
    }

    /** The pipeline that has published it, as namespace/name. */
    public Optional<String> owner() {
        return Optional.ofNullable(properties.get(TableProperties.PIPELINE));
    }

    public boolean describes(TableDescription table) {
        return properties.entrySet().containsAll(table.properties().entrySet());
    }
}
