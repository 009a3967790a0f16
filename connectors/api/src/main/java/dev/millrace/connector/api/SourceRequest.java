package dev.millrace.connector.api;

import com.google.common.collect.Maps;
import dev.millrace.engine.model.secret.SecretVersions;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A read as the user has written it, with its parameters filled in.
 *
 * @param name the type, the function or the format, in lower case
 * @param arguments those without a name, such as paths
 * @param options whose keys ignore letter case. A value may refer to a secret, which {@link ReadContext#withSecrets} fills in.
 * @param schema as DDL, if code has given one
 * @param streaming whether it is written as a stream. A Flow does not say, so its source may become one by {@link Source#asStream}.
 * @param paths gives the real location of a path, by {@code spec.pathMappings}
 * @param complete false if only the syntax is checked, and a value other than a path stands in for a missing parameter
 */
public record SourceRequest(
        Syntax syntax,
        String name,
        List<String> arguments,
        Map<String, String> options,
        @Nullable String schema,
        boolean streaming,
        UnaryOperator<String> paths,
        Consumer<Problem> warnings,
        boolean complete) {

    /** The ways to write a read. */
    public enum Syntax {
        /** A Flow's {@code source}, {@code files}, {@code jdbc} or {@code push}. */
        FLOW,
        /** A table function in SQL. */
        FUNCTION,
        /** {@code spark.read} or {@code spark.readStream} in Python. */
        READER,
        /** {@code json.`/path`} in SQL. */
        PATH
    }

    public SourceRequest {
        options = Collections.unmodifiableMap(ConnectorOptions.copyOf(options));
    }

    /** The value of an option that must be given. */
    public String required(String option) {
        String value = options.get(option);
        if (value == null || value.isBlank()) {
            throw new ProblemException(
                    Reason.InvalidOption, "%s needs the option %s.".formatted(name, option), "Give it a value.");
        }
        return value;
    }

    /** Refuses all but these options, and so any that is misspelt. */
    public void allowOnly(String... known) {
        String remedy = "Its options are " + String.join(", ", known) + ".";
        if (!arguments.isEmpty() || schema != null) {
            throw new ProblemException(Reason.InvalidOption, name + " takes only named options.", remedy);
        }
        for (String key : options.keySet()) {
            if (Stream.of(known).noneMatch(key::equalsIgnoreCase)) {
                throw new ProblemException(
                        Reason.InvalidOption,
                        "%s has no option %s.".formatted(name, key),
                        Suggestions.orElse(key, List.of(known), remedy));
            }
        }
    }

    SourceRequest withReferences() {
        return new SourceRequest(
                syntax,
                name,
                arguments.stream().map(SecretVersions::asReferences).toList(),
                Maps.transformValues(options, SecretVersions::asReferences),
                schema,
                streaming,
                paths,
                warnings,
                complete);
    }

    /** The real locations of the arguments and of the option {@code path}. */
    public List<String> locations() {
        return Stream.concat(arguments.stream(), Stream.ofNullable(options.get("path")))
                .map(paths)
                .toList();
    }

    /** The same, for a format that takes exactly one. */
    public String location() {
        List<String> all = locations();
        if (all.size() != 1) {
            throw new ProblemException(
                    Reason.InvalidQuery,
                    "The format %s takes one path, and is given %d.".formatted(name, all.size()),
                    "Pass it to load(), or read a table with table(name).");
        }
        return all.get(0);
    }

    /** A copy of the options, without {@code path}. */
    public Map<String, String> otherOptions() {
        Map<String, String> others = ConnectorOptions.copyOf(options);
        others.remove("path");
        return others;
    }

    /** Of those, the known ones and those that look misspelt. As on Databricks, any other in code is passed over. */
    public Map<String, String> meantOptions(Collection<String> known) {
        Map<String, String> meant = otherOptions();
        for (String key : List.copyOf(meant.keySet())) {
            if (Suggestions.closest(key, known).isEmpty() && !key.matches("(?i)cloudFiles\\..*")) {
                meant.remove(key);
                warnings.accept(new Problem(
                        Reason.Ignored,
                        "The option " + key + " has no effect on this read.",
                        "It can be removed.",
                        null));
            }
        }
        return meant;
    }
}
