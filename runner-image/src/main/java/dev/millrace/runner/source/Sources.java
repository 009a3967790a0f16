package dev.millrace.runner.source;

import dev.millrace.api.GitSource;
import dev.millrace.api.SourceSpec;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Definitions;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.git.GitSources;
import dev.millrace.runner.sql.Parameters;
import dev.millrace.runner.sql.SqlSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/** Reads everything that defines a pipeline into one list of definitions. */
public final class Sources {
    private static final Set<String> CODE = Set.of("sql", "py");

    private final PipelineBundle pipeline;
    private final Scope scope;
    private final Parameters parameters;
    private final Findings findings;
    private final Definitions.Builder out = new Definitions.Builder();
    private boolean incomplete;

    private Sources(PipelineBundle pipeline, Parameters parameters, Findings findings) {
        this.pipeline = pipeline;
        this.scope = new Scope(pipeline.spec().catalog(), pipeline.spec().schema(), parameters.values());
        this.parameters = parameters;
        this.findings = findings;
    }

    public static Definitions read(PipelineBundle pipeline, Parameters parameters, Findings findings) {
        Sources sources = new Sources(pipeline, parameters, findings);
        Iterator<String> commits = pipeline.gitCommits().iterator();
        List<SourceSpec> specs = pipeline.spec().sources();
        for (int i = 0; i < specs.size(); i++) {
            SourceSpec spec = specs.get(i);
            Place place = Place.of("Pipeline/%s spec.sources[%d]".formatted(pipeline.name(), i));
            if (!findings.check(place, () -> sources.source(spec, place, commits))) {
                sources.incomplete = true;
            }
        }
        Resources resources = new Resources(sources.scope, parameters, sources.out);
        new TreeMap<>(pipeline.flows())
                .forEach((name, spec) ->
                        findings.check(Resources.place("Flow", name), () -> resources.flow(name, spec)));
        new TreeMap<>(pipeline.expectations())
                .forEach((name, spec) ->
                        findings.check(Resources.place("Expectation", name), () -> resources.expectation(name, spec)));
        // With a whole source unread, every dataset that it declares would be reported as unknown.
        return (sources.incomplete ? new Definitions.Builder() : sources.out).build();
    }

    private void source(SourceSpec spec, Place place, Iterator<String> commits) {
        if (spec.sql() != null) {
            SqlSource.read(SourceFiles.text(spec.sql(), place), scope, parameters, out, findings);
        } else if (spec.configMap() != null) {
            configMap(spec.configMap().name());
        } else if (spec.path() != null) {
            files(Path.of(spec.path()), Path::toString);
        } else if (spec.git() != null) {
            git(spec.git(), commits.hasNext() ? commits.next() : null);
        } else {
            throw new ProblemException(
                    Reason.InvalidDefinition, "This source is empty.", "Set sql, configMap, git or path.");
        }
    }

    private void configMap(String name) {
        Map<String, String> data = pipeline.configMaps().getOrDefault(name, Map.of());
        List<String> keys = data.keySet().stream()
                .filter(key -> CODE.contains(SourceFiles.ending(key)))
                .sorted()
                .toList();
        if (keys.isEmpty()) {
            throw new ProblemException(
                    Reason.SourceNotFound,
                    "The ConfigMap " + name + " is missing, or has no key that ends in .sql.",
                    "Add it beside the Pipeline, with the code under a key such as tables.sql.");
        }
        for (String key : keys) {
            Place place = Place.of("ConfigMap/" + name + " " + key);
            code(place, () -> SourceFiles.text(data.getOrDefault(key, ""), place));
        }
    }

    private void git(GitSource git, @Nullable String commit) {
        try {
            Path checkout = Files.createTempDirectory("millrace-git").toRealPath();
            try {
                files(
                        GitSources.checkout(git, commit, checkout),
                        file -> checkout.relativize(file).toString());
            } finally {
                FileUtils.deleteQuietly(checkout.toFile());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void files(Path path, Function<Path, String> name) {
        List<Path> files = SourceFiles.under(path, CODE);
        if (files.isEmpty()) {
            throw new ProblemException(
                    Reason.SourceNotFound,
                    "The folder " + name.apply(path) + " holds no .sql file.",
                    "Check the path.");
        }
        for (Path file : files) {
            Place place = Place.of(name.apply(file));
            code(place, () -> SourceFiles.read(file, place));
        }
    }

    private void code(Place place, Supplier<Snippet> text) {
        boolean read = findings.check(place, () -> {
            if (SourceFiles.ending(place.source()).equals("py")) {
                throw new ProblemException(
                        Reason.Unsupported,
                        "Python sources are not supported.",
                        "Write these datasets in SQL, or name only the .sql files.");
            }
            SqlSource.read(text.get(), scope, parameters, out, findings);
        });
        if (!read) {
            incomplete = true;
        }
    }
}
