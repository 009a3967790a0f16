package dev.millrace.connector.files.options;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A path that may hold wildcards: the folder above the first of them, and a pattern for what lies below it.
 *
 * @param below matches the rest of a wanted file's path, from its leading slash on
 */
public record Glob(String root, Pattern below) {
    private static final Pattern PLAIN_START = Pattern.compile("(?s)(?:[^*?\\[{\\\\]++|\\\\.)*+");

    /** If it is not recursive, a folder stands only for its files and for all that is in its partition folders. */
    public static Glob of(String path, boolean strict, boolean recursive) {
        Matcher plain = PLAIN_START.matcher(path);
        boolean wild = plain.lookingAt() && plain.end() < path.length();
        int cut = wild ? path.lastIndexOf('/', plain.end()) + 1 : path.length();
        String root = cut == 0 ? "." : path.substring(0, cut).replaceAll("\\\\(.)", "$1");
        String inside = recursive ? "/.+" : "/[^/]+|/[^/]*=[^/]*/.+";
        String wildcards = wild ? regex("/" + path.substring(cut).replaceAll("/+$", ""), strict) : "";
        boolean foldersOnly = wild && strict && path.endsWith("/");
        return new Glob(root, Pattern.compile(wildcards + "(?:" + inside + (foldersOnly ? ")" : ")?"), Pattern.DOTALL));
    }

    /** The path up to the folder that holds its first wildcard, with a slash at the end. */
    public static String folderOf(String path) {
        return (path + "/").replaceFirst("[^/]*[*?\\[{].*", "");
    }

    public static Pattern forNames(String glob) {
        return Pattern.compile(regex(glob, true), Pattern.DOTALL);
    }

    public boolean matches(String relativePath) {
        return below.matcher(relativePath).matches();
    }

    public boolean reachesInto(String relativeFolder) {
        Matcher matcher = below.matcher(relativeFolder + "/");
        return matcher.matches() || matcher.hitEnd();
    }

    private static String regex(String glob, boolean strict) {
        var regex = new StringBuilder();
        int braces = 0;
        boolean inSet = false;
        for (int i = 0; i < glob.length(); i++) {
            char c = glob.charAt(i);
            if (c == '\\' && i + 1 < glob.length()) {
                regex.append(literal(glob.charAt(++i)));
            } else if (inSet) {
                boolean negates = (c == '^' || c == '!') && glob.charAt(i - 1) == '[';
                regex.append(negates ? "^/" : c == '-' || c == ']' ? String.valueOf(c) : literal(c));
                inSet = c != ']';
            } else {
                regex.append(
                        switch (c) {
                            case '*' -> !strict && glob.startsWith("/*/", i - 1) ? ".+" : "[^/]*";
                            case '?' -> "[^/]";
                            case '[' -> "[";
                            case '{' -> "(?:";
                            case '}' -> braces > 0 ? ")" : literal(c);
                            case ',' -> braces > 0 ? "|" : ",";
                            default -> literal(c);
                        });
                inSet = c == '[';
                braces = Math.max(0, braces + (c == '{' ? 1 : c == '}' ? -1 : 0));
            }
        }
        return regex.toString();
    }

    private static String literal(char c) {
        return c > 127 || Character.isLetterOrDigit(c) ? String.valueOf(c) : "\\" + c;
    }
}
