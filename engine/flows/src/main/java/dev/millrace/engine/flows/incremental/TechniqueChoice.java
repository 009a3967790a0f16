package dev.millrace.engine.flows.incremental;

import dev.millrace.engine.model.Recompute;
import dev.millrace.engine.model.RefreshPolicy;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.spark.delta.SourceTable;
import dev.millrace.engine.spark.delta.TableChanges;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.report.RecomputeReason;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Decides how a view is refreshed, from what it was made of and what has happened since. It starts no job. */
final class TechniqueChoice {
    sealed interface Decision {}

    record Nothing() implements Decision {}

    record FromChanges(RefreshBasis stored, Map<SourceTable, TableChanges> changes) implements Decision {}

    record Full(Recompute why) implements Decision {}

    private final ViewQuery query;
    private final RefreshBasis wanted;

    TechniqueChoice(ViewQuery query, RefreshBasis wanted) {
        this.query = query;
        this.wanted = wanted;
    }

    /** Whether a recompute should keep what the next refresh needs to work from changes. */
    boolean maintains() {
        return query.blocker().isEmpty()
                && (query.policy().requiresIncremental()
                        || (query.policy() == RefreshPolicy.AUTO && !CostModel.isSmall(query.reads())));
    }

    Decision after(TableVersion view) {
        RefreshBasis stored = RefreshBasis.of(view.marks()).orElse(null);
        if (stored == null) {
            return full(RecomputeReason.FirstRefresh, "What its rows were made of is not on record.");
        } else if (!query.isDeterministic()) {
            return new Full(query.blocker().orElseThrow());
        } else if (stored.settings() != wanted.settings()) {
            return full(RecomputeReason.SettingChanged, "A Spark setting, or Spark's version, has changed.");
        } else if (stored.query() != wanted.query()) {
            return full(
                    RecomputeReason.QueryChanged, "Its query, its expectations or a column that it uses has changed.");
        } else if (stored.tables() != wanted.tables()) {
            return full(
                    RecomputeReason.SourceReplaced, "It reads another table than before, or one that was made anew.");
        } else if (isEdited(view, stored)) {
            return full(RecomputeReason.ViewEdited, "Its rows may have been changed from outside the pipeline.");
        }
        Map<SourceTable, TableChanges> changes = new LinkedHashMap<>();
        for (SourceTable source : new LinkedHashSet<>(query.reads())) {
            long read =
                    Objects.requireNonNull(stored.sources().get(source.latest().id()));
            Optional<TableChanges> since = source.latest().changesSince(read);
            if (since.isEmpty()) {
                return full(
                        RecomputeReason.HistoryGone,
                        "The log of %s does not tell what has changed since version %d."
                                .formatted(source.name(), read));
            }
            changes.put(source, since.get());
        }
        if (stored.files() == wanted.files() && changes.values().stream().allMatch(TableChanges::isEmpty)) {
            return new Nothing();
        }
        return afterChanges(stored, changes, view);
    }

    private Decision afterChanges(RefreshBasis stored, Map<SourceTable, TableChanges> changes, TableVersion view) {
        if (query.policy() == RefreshPolicy.FULL) {
            return full(RecomputeReason.Policy, "It has REFRESH POLICY FULL.");
        } else if (query.blocker().isPresent()) {
            return new Full(query.blocker().get());
        } else if (!maintains()) {
            return full(RecomputeReason.Cost, "Its sources are so small that to recompute it costs less.");
        } else if (!stored.maintained()) {
            return full(RecomputeReason.FirstRefresh, "This is the first refresh that prepares for incremental ones.");
        }
        for (var change : changes.entrySet()) {
            if (!change.getValue().onlyAdds() && !tellsChanges(change.getKey().latest())) {
                return full(
                        RecomputeReason.ChangeFeedMissing,
                        "Rows of %s were updated or deleted, and it has no change feed. Set its property %s to true."
                                .formatted(change.getKey().name(), TableVersion.CHANGE_FEED));
            }
        }
        if (query.policy() == RefreshPolicy.AUTO && !CostModel.favoursChanges(query, stored, changes, view.bytes())) {
            return full(RecomputeReason.Cost, "So much has changed that to recompute it costs less.");
        }
        return new FromChanges(stored, changes);
    }

    /** Of a pipeline's own tables, the files that were added and removed are compared. */
    private static boolean tellsChanges(TableVersion table) {
        return table.hasChangeFeed()
                || !table.property(TableProperties.PIPELINE).isEmpty();
    }

    static boolean isEdited(TableVersion view, RefreshBasis stored) {
        return view.changesSince(stored.version()).filter(TableChanges::isEmpty).isEmpty();
    }

    static Full full(RecomputeReason reason, String message) {
        return new Full(new Recompute(reason, message));
    }
}
