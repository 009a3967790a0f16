package dev.millrace.engine.graph;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** Turns the path prefixes of another platform into real locations. The longest prefix of whole segments wins. */
public record PathMappings(Map<String, String> prefixes) {
    private static final String DBFS = "dbfs:";

    public String apply(String path) {
        // On Databricks, /x and dbfs:/x are one place.
        String plain = path.replaceFirst("^" + DBFS + "/+", "/");
        Optional<String> mapped = map(path).or(() -> map(plain)).or(() -> map(DBFS + plain));
        if (mapped.isEmpty()
                && (path.startsWith(DBFS) || (path.startsWith("/Volumes/") && !Files.exists(Path.of("/Volumes"))))) {
            throw new ProblemException(
                    Reason.SourceNotFound,
                    "The path " + path + " exists only on Databricks.",
                    "Say where its files are now, in spec.pathMappings or with --map FROM=TO.");
        }
        return mapped.orElse(path);
    }

    private Optional<String> map(String path) {
        return prefixes.entrySet().stream()
                .map(entry -> Map.entry(trim(entry.getKey()), trim(entry.getValue())))
                .filter(entry -> (path + "/").startsWith(entry.getKey() + "/"))
                .max(Comparator.comparing(entry -> entry.getKey().length()))
                .map(entry -> entry.getValue() + path.substring(entry.getKey().length()));
    }

    private static String trim(String prefix) {
        return prefix.replaceFirst("/$", "");
    }
}
