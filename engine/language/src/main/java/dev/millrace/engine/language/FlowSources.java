package dev.millrace.engine.language;

import dev.millrace.api.ConnectorSpec;
import dev.millrace.api.FileSpec;
import dev.millrace.api.FlowSpec;
import dev.millrace.api.JdbcSpec;
import dev.millrace.connector.api.ConnectorOptions;
import dev.millrace.engine.language.sql.Parameters;
import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Turns a Flow's {@code source}, and the fields that are short for one, into a connector's name and options. */
record FlowSources(Parameters parameters, Place place) {
    // Digests of these are stored, with the names of their fields.
    private record Files(String path, Map<String, String> options) {}

    private record Jdbc(
            Map<String, String> options,
            @Nullable String cursor,
            @Nullable String lookback,
            boolean lookbackOnly) {}

    FlowDefinition.FromSource of(FlowSpec spec) {
        if (spec.files() != null) {
            return files(spec.files());
        }
        return spec.jdbc() != null ? jdbc(spec.jdbc()) : connector(Objects.requireNonNull(spec.source()));
    }

    private FlowDefinition.FromSource connector(ConnectorSpec spec) {
        String type = Objects.requireNonNullElse(spec.type(), "").toLowerCase(Locale.ROOT);
        if (type.equals("push")) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "A Flow gets pushed rows only with an endpoint.",
                    "Use spec.push in place of spec.source.");
        } else if (!type.matches("[a-z]\\w*")) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "spec.source.type is not the name of a connector.",
                    "Give one, such as kafka.");
        }
        Map<String, String> options = new HashMap<>(spec.options());
        options.replaceAll((key, value) -> parameters.fillOption(value, place));
        return source(type, options, List.of(type, options), Map.of());
    }

    private FlowDefinition.FromSource files(FileSpec spec) {
        Map<String, String> options = new HashMap<>(spec.options());
        options.replaceAll((key, value) -> parameters.fill(value, place));
        if (spec.format() != null) {
            options.put("format", spec.format());
        }
        String path = parameters.fill(spec.path(), place);
        return source("files", options, new Files(path, options), Map.of("path", path));
    }

    private FlowDefinition.FromSource jdbc(JdbcSpec spec) {
        if (spec.url() == null || spec.table() == null) {
            throw new ProblemException(Reason.InvalidDefinition, "spec.jdbc needs url and table.", "Set them.");
        }
        Map<String, String> options = new HashMap<>(spec.options());
        options.put("url", spec.url());
        options.replaceAll((key, value) -> parameters.fillOption(value, place));
        options.put("dbtable", parameters.fill(spec.table(), place));
        Map<String, String> fields = new HashMap<>();
        Optional.ofNullable(spec.cursor()).ifPresent(cursor -> fields.put("cursor", cursor));
        Optional.ofNullable(spec.lookback()).ifPresent(lookback -> fields.put("lookback", lookback));
        Optional.ofNullable(spec.lookbackOnly()).ifPresent(only -> fields.put("lookbackOnly", only.toString()));
        var written = new Jdbc(options, spec.cursor(), spec.lookback(), Boolean.TRUE.equals(spec.lookbackOnly()));
        return source("jdbc", options, Map.of("read", written), fields);
    }

    static FlowDefinition.FromSource push(TableName table, PushedColumns columns) {
        Map<String, String> options = Map.of(
                "catalog", table.catalog(), "schema", table.schema(), "table", table.table(), "columns", columns.ddl());
        return new FlowDefinition.FromSource("push", options, columns.selectList(), Digest.of(options));
    }

    private static FlowDefinition.FromSource source(
            String type, Map<String, String> options, Object written, Map<String, String> fields) {
        Map<String, String> all = ConnectorOptions.copyOf(fields);
        options.forEach((key, value) -> {
            if (all.put(key, value) != null) {
                throw new ProblemException(Reason.InvalidOption, "The option " + key + " is given twice.", "Keep one.");
            }
        });
        return new FlowDefinition.FromSource(type, all, "*", Digest.of(written));
    }
}
