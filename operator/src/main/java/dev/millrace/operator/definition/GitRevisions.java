package dev.millrace.operator.definition;

import dev.millrace.api.GitSource;
import dev.millrace.api.PipelineSpec;
import dev.millrace.api.PipelineStatus;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.Reference;
import dev.millrace.api.SourceSpec;
import dev.millrace.kubernetes.naming.Hashes;
import dev.millrace.operator.cluster.Updates;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A Pipeline's Git sources, and how they relate to the last look at them. */
public final class GitRevisions {
    private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}");

    private GitRevisions() {}

    public static List<GitSource> sources(PipelineSpec spec) {
        return spec.sources().stream()
                .map(SourceSpec::git)
                .filter(Objects::nonNull)
                .toList();
    }

    public static List<String> secrets(PipelineSpec spec) {
        return sources(spec).stream()
                .map(GitSource::secretRef)
                .filter(Objects::nonNull)
                .map(Reference::name)
                .distinct()
                .sorted()
                .toList();
    }

    /** Whether any source names a branch or a tag, which can move. */
    public static boolean needPolling(PipelineSpec spec) {
        return !sources(spec).stream()
                .allMatch(source -> COMMIT.matcher(source.revision()).matches());
    }

    public static String key(PipelineSpec spec) {
        return Hashes.of(sources(spec).stream()
                .map(source -> Arrays.asList(source.url(), source.revision(), source.secretRef()))
                .toList());
    }

    public static boolean isAbout(PipelineStatus.Git look, PipelineSpec spec) {
        return look.sources().equals(key(spec));
    }

    /** Whoever asks for an update right after a push expects that commit, so such an update waits for a new look. */
    public static boolean isAwaitedBy(PipelineUpdate update, PipelineStatus.@Nullable Git look) {
        return look != null
                && Updates.isManual(update)
                && !Updates.isFinal(update)
                && !Updates.isPinned(update)
                && Instant.parse(look.checkTime())
                        .isBefore(Instant.parse(update.getMetadata().getCreationTimestamp()));
    }

    static Optional<List<String>> commits(PipelineSpec spec, PipelineStatus.@Nullable Git look) {
        if (!needPolling(spec)) {
            return Optional.of(sources(spec).stream().map(GitSource::revision).toList());
        }
        return Optional.ofNullable(look)
                .filter(git -> isAbout(git, spec))
                .map(PipelineStatus.Git::commits)
                .filter(commits -> !commits.isEmpty());
    }
}
