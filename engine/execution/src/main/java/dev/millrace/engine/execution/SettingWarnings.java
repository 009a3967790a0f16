package dev.millrace.engine.execution;

import dev.millrace.connector.api.Connectors;
import dev.millrace.engine.catalog.EventLogs;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.Definitions;
import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.TriggerIntervals;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.engine.observability.LineageFeed;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Says which settings have no effect here, and what has. */
final class SettingWarnings {
    private static final Map<String, String> INSTEAD = Map.of(
            "pipelines.maxFlowRetryAttempts", "Use spec.retries.flow.",
            "pipelines.numUpdateRetryAttempts", "Use spec.retries.update.",
            "pipelines.clusterShutdown.delay", "Use spec.compute.idleTimeout.",
            "pipelines.dropInactiveTables", "Use spec.removedDatasets.",
            "spark.sql.files.ignoreMissingFiles", "Give it as an option of read_files.",
            "spark.sql.files.ignoreCorruptFiles", "Give it as an option of read_files.");
    private static final List<String> HONOURED = List.of(
            TriggerIntervals.KEY,
            DatasetDefinition.RESET_ALLOWED,
            EventLogs.NAME,
            LineageFeed.URL,
            LineageFeed.NAMESPACE);

    private SettingWarnings() {}

    static void check(Definitions definitions, Scope pipeline, Findings findings) {
        definitions.flows().stream()
                .flatMap(flow -> flow.scope().settings().entrySet().stream())
                .distinct()
                .sorted(Map.Entry.comparingByKey())
                .forEach(setting -> remedy(setting.getKey(), setting.getValue(), pipeline)
                        .ifPresent(remedy -> findings.warn(
                                Reason.Ignored, null, "The setting " + setting.getKey() + " has no effect.", remedy)));
    }

    private static List<String> missingClasses(String extensions) {
        ClassLoader jars = Thread.currentThread().getContextClassLoader();
        return SparkSettings.extensions(extensions).stream()
                .filter(name -> jars.getResource(name.replace('.', '/') + ".class") == null)
                .toList();
    }

    private static Optional<String> remedy(String key, String value, Scope pipeline) {
        if (INSTEAD.containsKey(key)) {
            return Optional.of(INSTEAD.get(key));
        } else if (SparkSettings.isReserved(key)) {
            return Optional.of("Remove it: Millrace depends on its own value.");
        } else if (key.equals(SparkSettings.EXTENSIONS)
                && !missingClasses(value).isEmpty()) {
            return Optional.of("Spark passes over %s, which no jar has. Correct the name, or %s"
                    .formatted(String.join(", ", missingClasses(value)), Connectors.ADD_JAR));
        } else if (SparkSettings.isLeftToDatabricks(key, value)) {
            return Optional.of("Give a number, or remove it.");
        } else if (key.startsWith("pipelines.") && !HONOURED.contains(key)) {
            return Optional.of(Suggestions.orElse(
                    key, HONOURED, "Remove it, or set it in TBLPROPERTIES if it is a table's property."));
        }
        boolean tooLate = SparkSettings.isFixedAtStart(key)
                && !key.startsWith("spark.hadoop.")
                && !value.equals(pipeline.settings().get(key));
        return Optional.of("Spark takes it only as it starts: put it in spec.configuration, or use --set.")
                .filter(remedy -> tooLate);
    }
}
