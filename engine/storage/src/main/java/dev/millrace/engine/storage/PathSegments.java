package dev.millrace.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.engine.model.TableName;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.net.URLDecoder;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.fs.Path;

/**
 * Names as path segments. This is a stored format.
 *
 * <p>Lower-case letters, digits, {@code -}, {@code _} and {@code .} stand for themselves; any other byte of UTF-8 is
 * {@code ~} and two hex digits, so "order lines" is {@code order~20lines}. The escape is not {@code %}, which Hadoop
 * and Delta decode in some places and not in others. A leading {@code _} or {@code .} would hide the folder from
 * Spark, and Azure drops a trailing dot, so those are escaped too.
 */
final class PathSegments {
    /** Leaves room for a suffix within the 255 bytes that file systems allow. */
    static final int MAX_LENGTH = 240;

    private static final Pattern ENCODED = Pattern.compile("(?:[a-z0-9._-]|~[0-9a-f]{2})++");
    private static final HexFormat HEX = HexFormat.of();

    private PathSegments() {}

    /** A name that is empty or too long ends in {@code ~~} and its hash, and cannot be decoded. */
    static String encode(String name) {
        String escaped = escape(name);
        if (fits(escaped)) {
            return escaped;
        }
        String hash = "~~" + DigestUtils.sha256Hex(name);
        return escaped.substring(0, Math.min(escaped.length(), MAX_LENGTH - hash.length())) + hash;
    }

    /** Empty if no name has this segment, as with a folder that someone else made. */
    static Optional<String> decode(String segment) {
        if (!ENCODED.matcher(segment).matches()) {
            return Optional.empty();
        }
        String name = URLDecoder.decode(segment.replace('~', '%'), UTF_8);
        return encode(name).equals(segment) ? Optional.of(name) : Optional.empty();
    }

    /** {@code parent/catalog/schema/table}. Listings read these names back, so none may be hashed. */
    static Path resolve(Path parent, TableName name) {
        Path path = parent;
        for (String part : new String[] {name.catalog(), name.schema(), name.table()}) {
            String segment = escape(part);
            if (!fits(segment)) {
                throw new ProblemException(
                        Reason.LimitExceeded,
                        "A part of the name %s is empty or too long for a folder.".formatted(name),
                        "Keep each part to %d characters, counting three for each byte other than a letter, digit, _ or -."
                                .formatted(MAX_LENGTH));
            }
            path = new Path(path, segment);
        }
        return path;
    }

    static boolean fits(TableName name) {
        return fits(escape(name.catalog())) && fits(escape(name.schema())) && fits(escape(name.table()));
    }

    private static boolean fits(String escaped) {
        return !escaped.isEmpty() && escaped.length() <= MAX_LENGTH;
    }

    private static String escape(String name) {
        byte[] bytes = name.getBytes(UTF_8);
        var segment = new StringBuilder();
        for (int i = 0; i < bytes.length; i++) {
            byte b = bytes[i];
            boolean plain = (b >= 'a' && b <= 'z')
                    || (b >= '0' && b <= '9')
                    || b == '-'
                    || (b == '_' && i > 0)
                    || (b == '.' && i > 0 && i < bytes.length - 1);
            if (plain) {
                segment.append((char) b);
            } else {
                segment.append('~').append(HEX.toHexDigits(b));
            }
        }
        return segment.toString();
    }
}
