package dev.millrace.engine.model.secret;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.StringUtils;

/**
 * What a digest that is stored holds in place of a secret: its reference, and the version of its file. A digest of the value
 * would let anyone test guesses of it.
 */
public final class SecretVersions {
    private record Read(String reference, String value, String version) {}

    /** The last that this process has read, by reference. */
    private static final Map<String, Read> READS = new ConcurrentHashMap<>();

    private SecretVersions() {}

    static void add(String reference, String secret, String version) {
        READS.put(reference, new Read(reference, secret.replace("\ufeff", "").strip(), version));
    }

    /** The text with a reference in place of each secret. */
    public static String asReferences(String text) {
        List<Read> found = READS.values().stream()
                .filter(read -> !read.value().isEmpty() && text.contains(read.value()))
                .sorted(Comparator.comparing((Read read) -> -read.value().length())
                        .thenComparing(Read::reference))
                .toList();
        // In one pass, since a short secret may be part of another's reference.
        return StringUtils.replaceEach(
                text,
                found.stream().map(Read::value).toArray(String[]::new),
                found.stream().map(Read::reference).toArray(String[]::new));
    }

    /** The text, followed by the version that was read of each secret that it refers to. */
    public static String withVersions(String text) {
        StringBuilder all = new StringBuilder(text);
        Secrets.references(text).stream()
                .map(READS::get)
                .filter(Objects::nonNull)
                .forEach(read -> all.append(' ').append(read.version()));
        return all.toString();
    }
}
