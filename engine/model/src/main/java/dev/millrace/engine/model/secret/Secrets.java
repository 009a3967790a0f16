package dev.millrace.engine.model.secret;

import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.protocol.DriverApi;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** A folder with a folder for each scope and a file for each key, as Kubernetes mounts Secrets. */
public record Secrets(Path folder) {
    /** The setting that names another folder than the one that pods have. */
    public static final String FOLDER = "millrace.secrets.folder";

    private static final Pattern REFERENCE = Pattern.compile("\\{\\{secrets/([^/{}]+)/([^{}]+)}}");

    private static final String REDACTED = "spark.redaction.regex";
    private static final String REDACTED_BY_SPARK = "(?i)secret|password|token|access[.]?key";

    /** Settings whose values Delta writes into tables, or Spark into the executors' pods. */
    private static final Pattern COPIED = Pattern.compile(
            "spark\\.(databricks\\.delta\\.(properties\\.defaults\\..*|commitInfo\\.userMetadata)|app\\.name|executor\\.extra.*)");

    public static Secrets of(Map<String, String> settings) {
        return new Secrets(Path.of(settings.getOrDefault(FOLDER, DriverApi.SECRET_SCOPES)));
    }

    /** The text that stands for a secret until {@link #fill} is given it. Databricks writes it so in settings. */
    public static String reference(String scope, String key) {
        return "{{secrets/" + scope + "/" + key + "}}";
    }

    /** The references in the text, each as often as it is there. */
    public static List<String> references(String text) {
        return REFERENCE.matcher(text).results().map(MatchResult::group).toList();
    }

    /** The references among the settings' values. */
    public static Set<String> references(Map<String, String> settings) {
        return settings.values().stream()
                .flatMap(value -> references(value).stream())
                .collect(Collectors.toSet());
    }

    public static boolean areIn(String text) {
        return REFERENCE.matcher(text).find();
    }

    /**
     * The settings with the secrets in those of these keys. Definitions, digests and events are made of the settings as they are
     * written, so the result must go only to the one that uses it.
     */
    public static Map<String, String> filled(Map<String, String> settings, Predicate<String> keys) {
        Secrets secrets = of(settings);
        Map<String, String> filled = new HashMap<>(settings);
        filled.replaceAll((key, value) -> keys.test(key) ? secrets.fill(key, value) : value);
        return filled;
    }

    /** The same for Spark's own settings. Spark is told to show those that hold a secret as it does a password. */
    public static Map<String, String> forSpark(Map<String, String> settings) {
        Map<String, String> filled = filled(settings, key -> key.startsWith("spark."));
        settings.keySet().stream()
                .filter(key -> key.startsWith("spark.") && areIn(settings.getOrDefault(key, "")))
                .sorted()
                .forEach(key -> filled.put(
                        REDACTED, filled.getOrDefault(REDACTED, REDACTED_BY_SPARK) + "|" + Pattern.quote(key)));
        return filled;
    }

    /** The value of a setting, with its secrets. */
    public String fill(String setting, String value) {
        if (areIn(value) && COPIED.matcher(setting).matches()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The setting %s refers to a secret, and its value is stored where others can read it."
                            .formatted(setting),
                    "Give it a value that is no secret.");
        }
        try {
            return fill(value);
        } catch (ProblemException e) {
            Problem problem = e.problem();
            throw new ProblemException(
                    problem.reason(),
                    "The setting %s refers to a secret. %s".formatted(setting, problem.message()),
                    problem.remedy());
        }
    }

    /** The text with each reference replaced by its secret. */
    public String fill(String text) {
        return REFERENCE
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(text(found.group(1), found.group(2))));
    }

    /** Without the line break that an editor or {@code echo} leaves at the end. */
    public String text(String scope, String key) {
        try {
            return StringUtils.stripEnd(
                    StringUtils.removeStart(new String(read(scope, key), StandardCharsets.UTF_8), '\ufeff'), "\r\n");
        } catch (IOException e) {
            throw new ProblemException(
                    Reason.AccessDenied,
                    "The secret %s of the scope %s cannot be read.".formatted(key, scope),
                    "Make it a file that this user may read.");
        }
    }

    public List<String> scopes() {
        return names(folder);
    }

    public List<String> keys(String scope) {
        if (!scopes().contains(scope)) {
            throw new ProblemException(
                    Reason.MissingParameter,
                    "There is no secret scope " + scope + ".",
                    Suggestions.orElse(
                            scope,
                            scopes(),
                            "Add it to spec.secretScopes; locally, give --secrets a folder that holds SCOPE/KEY."));
        }
        return names(folder.resolve(scope));
    }

    public byte[] read(String scope, String key) throws IOException {
        if (!keys(scope).contains(key)) {
            throw new ProblemException(
                    Reason.MissingParameter,
                    "The secret scope %s has no key %s.".formatted(scope, key),
                    Suggestions.orElse(key, keys(scope), "Add it to the Secret."));
        }
        // The version comes first, so that a value that changes meanwhile is seen as changed the next time.
        String version = version(scope, key);
        byte[] value = Files.readAllBytes(folder.resolve(scope).resolve(key));
        String text = new String(value, StandardCharsets.UTF_8);
        Redaction.add(text);
        SecretVersions.add(reference(scope, key), text, version);
        return value;
    }

    /** For each secret that the text refers to, what changes with its value and tells nothing of it. */
    public List<String> versions(String text) {
        return REFERENCE
                .matcher(text)
                .results()
                .map(found -> version(found.group(1), found.group(2)))
                .toList();
    }

    /** A copy can keep a file's modification time, but not its ctime. A version that cannot be told is like no other. */
    private String version(String scope, String key) {
        try {
            return Files.getAttribute(folder.resolve(scope).resolve(key), "unix:ctime")
                    .toString();
        } catch (IOException | UnsupportedOperationException | IllegalArgumentException e) {
            return UUID.randomUUID().toString();
        }
    }

    /** Without the ..data folders of a mounted Secret. */
    private static List<String> names(Path folder) {
        return Arrays.stream(Objects.requireNonNullElse(folder.toFile().list(), new String[0]))
                .filter(name -> !name.startsWith(".."))
                .sorted()
                .toList();
    }
}
