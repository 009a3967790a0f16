package dev.millrace.connector.files.landing;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that browsers, FTP clients, copying tools and editors give to a file that is not the finished one. */
public final class TemporaryNames {
    private static final String ENDING =
            "_?\\.gstmp|\\.(?:part|partial|filepart|tmp|temp|crdownload|opdownload|download|upload|uploading"
                    + "|in[-_]?progress|incomplete|_COPYING_)";

    /** With a process id or random letters. After part or temp, a number is as likely that of a piece or a day. */
    private static final String NUMBERED = "\\.tmp(?:[-_.]?\\d+|[-_.](?=[\\w-]*\\d)[\\w-]{6,})";

    /** The AWS CLI adds eight hexadecimal digits to the extension. Only their mixed case tells them from a date or a hash. */
    private static final String AWS = "(?<=\\.\\w{2,8})\\.(?=\\w*[a-f])(?=\\w*[A-F])\\p{XDigit}{8}";

    private static final Pattern UPLOAD = Pattern.compile("(?:(?i:%s|%s)|%s)$".formatted(ENDING, NUMBERED, AWS));
    private static final Pattern EDITOR = Pattern.compile("(?<=/)~\\$(?=[^/]*$)|~$");

    private TemporaryNames() {}

    /** The path that an upload has when it is done. Empty if this is no upload's. */
    public static Optional<String> finished(String path) {
        Matcher mark = UPLOAD.matcher(path);
        return mark.find() ? Optional.of(path.substring(0, mark.start())) : Optional.empty();
    }

    /** Whether the path has such a mark, and would be wanted without it. If not, the user has asked for the mark. */
    static boolean isUnasked(String path, Predicate<String> wanted) {
        return isUnasked(UPLOAD.matcher(path), wanted) || isUnasked(EDITOR.matcher(path), wanted);
    }

    private static boolean isUnasked(Matcher mark, Predicate<String> wanted) {
        return mark.find()
                && wanted.test(mark.replaceFirst(found -> found.group().replaceAll("[^.]", "x")));
    }
}
