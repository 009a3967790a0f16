package dev.millrace.cli.local;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.PipelineSpec;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which pipeline is meant. */
public final class PipelineOptions {
    @Parameters(
            arity = "0..*",
            paramLabel = "PATH",
            description = "Files or folders of .sql, .py and .ipynb sources and .yaml manifests.")
    List<Path> paths = new ArrayList<>();

    @Option(
            names = "--pipeline",
            paramLabel = "NAME",
            description = "Which Pipeline of the manifests; or the name for bare sources. May be NAMESPACE/NAME.")
    @Nullable
    String name;

    @Option(
            names = "--map",
            paramLabel = "FROM=TO",
            description = "Replaces a path prefix in the code, such as /Volumes/shop.")
    Map<String, String> mappings = new LinkedHashMap<>();

    @Option(names = "--secrets", paramLabel = "DIR", description = "A folder with a file SCOPE/KEY for each secret.")
    @Nullable
    Path secrets;

    @Option(
            names = "--jar",
            paramLabel = "PATH",
            description = "A jar to add, such as a connector. Together they replace spec.compute.jars.")
    List<String> jars = new ArrayList<>();

    public boolean hasPaths() {
        return !paths.isEmpty();
    }

    public @Nullable String name() {
        return name;
    }

    public boolean shapesSources() {
        return !mappings.isEmpty() || secrets != null || !jars.isEmpty();
    }

    public Optional<Path> firstMissingPath() {
        return paths.stream().filter(Files::notExists).findFirst();
    }

    void requirePaths() {
        if (paths.isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "No PATH is given.",
                    "Name the pipeline's files or their folder, such as . for this one.");
        }
    }

    public PipelineBundle load(PipelineSpec.Mode mode, boolean development) {
        PipelineBundle found = read();
        ObjectNode spec = Json.MAPPER.valueToTree(found.spec());
        spec.put("mode", mode.name())
                .put("development", development || found.spec().development());
        return LocalPipeline.withSpec(found, Json.MAPPER.convertValue(spec, PipelineSpec.class));
    }

    /** In the mode that its manifest has. */
    PipelineBundle read() {
        requirePaths();
        PipelineBundle found = LocalPipeline.read(paths, name);
        ObjectNode spec = Json.MAPPER.valueToTree(found.spec());
        if (secrets != null) {
            spec.withObjectProperty("configuration").put(Secrets.FOLDER, secrets.toString());
        }
        if (!jars.isEmpty()) {
            spec.withObjectProperty("compute").set("jars", Json.MAPPER.valueToTree(jars));
        }
        mappings.forEach(spec.withObjectProperty("pathMappings")::put);
        return LocalPipeline.withSpec(found, Json.MAPPER.convertValue(spec, PipelineSpec.class));
    }
}
