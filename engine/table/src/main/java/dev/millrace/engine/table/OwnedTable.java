package dev.millrace.engine.table;

import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.DatasetKind;
import dev.millrace.engine.model.Policy;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.delta.DeltaRules;
import dev.millrace.engine.spark.delta.TableLayout;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;

/** A Delta table that only this pipeline may write. Every commit checks the owner first and the lease last. */
final class OwnedTable {
    private static final String COLUMN_MAPPING = "delta.columnMapping.mode";
    private static final String TYPE_WIDENING = "delta.enableTypeWidening";
    /** Set by a commit that had to go without the change feed, so that a crash cannot leave the feed off. */
    private static final String FEED_PAUSED = "millrace.changeFeedPaused";

    private final TableName name;
    private final Policy policy;
    private final Path folder;
    private final UpdateStorage storage;

    OwnedTable(DatasetDefinition dataset, Path folder, UpdateStorage storage) {
        this.name = dataset.name();
        this.policy = dataset.policy();
        this.folder = folder;
        this.storage = storage;
    }

    Path folder() {
        return folder;
    }

    Optional<TableVersion> current(SparkSession spark) {
        return storage.pending().adoptions().contains(name)
                ? Optional.empty()
                : checkOwner(TableVersion.at(spark, folder));
    }

    DeltaCommit begin(SparkSession spark) {
        DeltaCommit commit = new DeltaCommit(spark, folder);
        checkOwner(commit.base());
        return commit;
    }

    /**
     * Begins a commit that gives the table this layout, unless it has it.
     *
     * @param keepsRows false if the commit will leave none of the rows that are there
     */
    DeltaCommit begin(
            SparkSession spark, TableLayout declared, DatasetKind kind, String generation, boolean keepsRows) {
        DeltaCommit commit = begin(spark);
        Optional<TableVersion> stored = commit.base();
        Map<String, String> own = features(stored, declared, keepsRows);
        if (stored.isPresent() && !own.isEmpty()) {
            // Delta refuses to turn a feature on in the commit that first uses it.
            Map<String, String> upgraded = new HashMap<>(stored.get().layout().properties());
            upgraded.putAll(own);
            commit.define(stored.get().layout().withProperties(upgraded), true);
            commit(commit, Map.of());
            StructType renamed = current(spark).orElseThrow().schema();
            return begin(
                    spark,
                    keepsRows ? declared.withSchema(Types.merge(renamed, declared.schema())) : declared,
                    kind,
                    generation,
                    keepsRows);
        }
        own.put(TableProperties.PIPELINE, storage.folder().id());
        own.put(TableProperties.TYPE, kind.name());
        if (stored.isEmpty()
                || !stored.get().property(TableProperties.GENERATION).equals(generation)) {
            own.put(TableProperties.GENERATION, generation);
            own.put(TableProperties.GENERATION_UPDATE, storage.update());
        }
        Policy present = stored.map(table -> table.policy(name.toString())).orElse(policy);
        TableLayout layout = TableLayouts.over(
                stored,
                declared,
                storage.pending().copies().covering(name, present).storedIn(own));
        if (stored.isEmpty() || differs(stored.get().layout(), layout)) {
            commit.define(layout, keepsRows);
        }
        // A view's new columns come with its rows. A streaming table gets them in a commit of their own.
        return kind != DatasetKind.StreamingTable && commit.breaksChangeFeed() ? withoutFeed(spark, layout) : commit;
    }

    private DeltaCommit withoutFeed(SparkSession spark, TableLayout layout) {
        Map<String, String> properties = new HashMap<>(layout.properties());
        properties.putAll(Map.of(TableVersion.CHANGE_FEED, "false", FEED_PAUSED, "true"));
        DeltaCommit commit = begin(spark);
        commit.define(layout.withProperties(properties), false);
        return commit;
    }

    /** Removes the property by which Delta would forget marks, which an adopted table may have. Returns whether it was there. */
    boolean keepMarks(SparkSession spark, TableVersion stored) {
        boolean forgets = !stored.property(TableLayouts.FORGETS_BATCHES).isEmpty();
        if (forgets) {
            DeltaCommit commit = begin(spark);
            TableLayout layout = commit.base().orElseThrow().layout();
            Map<String, String> properties = new HashMap<>(layout.properties());
            properties.remove(TableLayouts.FORGETS_BATCHES);
            commit.define(layout.withProperties(properties), true);
            commit(commit, Map.of());
        }
        return forgets;
    }

    void resumeFeed(SparkSession spark, TableVersion stored) {
        if (!stored.property(FEED_PAUSED).isEmpty()) {
            DeltaCommit commit = begin(spark);
            TableLayout layout = commit.base().orElseThrow().layout();
            Map<String, String> properties = new HashMap<>(layout.properties());
            properties.remove(FEED_PAUSED);
            properties.put(TableVersion.CHANGE_FEED, "true");
            commit.define(layout.withProperties(properties), true);
            commit(commit, Map.of());
        }
    }

    /** Stores the policy, if the table exists, is this pipeline's and has another. A new table gets it with its first commit. */
    void protect(SparkSession spark, Set<String> columns) {
        Optional<TableVersion> stored =
                storage.catalogs().main().holdsTable(folder) ? TableVersion.at(spark, folder) : Optional.empty();
        stored.filter(table -> table.property(TableProperties.PIPELINE)
                        .equals(storage.folder().id()))
                .ifPresent(table -> {
                    Policy earlier = table.policy(name.toString());
                    Policy wanted = policy.succeeding(earlier, columns);
                    if (!wanted.equals(earlier)) {
                        DeltaCommit commit = begin(spark);
                        TableLayout layout = commit.base().orElseThrow().layout();
                        commit.define(layout.withProperties(wanted.storedIn(layout.properties())), true);
                        commit(commit, Map.of("policy", true));
                    }
                });
    }

    /** @param note what DESCRIBE HISTORY should show besides the update */
    void commit(DeltaCommit commit, Map<String, Object> note) {
        if (!commit.isEmpty()) {
            Map<String, Object> all = new TreeMap<>(note);
            all.put("update", storage.update());
            storage.fence().run();
            commit.commit(Json.MAPPER.valueToTree(all).toString());
        }
    }

    /** The features that older readers lack, if this layout needs them and they are off. */
    private static Map<String, String> features(Optional<TableVersion> stored, TableLayout layout, boolean keepsRows) {
        StructType schema = layout.schema();
        Map<String, String> features = new HashMap<>();
        if ((DeltaRules.needsColumnMapping(schema)
                        || "name".equalsIgnoreCase(layout.properties().get(COLUMN_MAPPING)))
                && !stored.map(table -> table.property(COLUMN_MAPPING))
                        .orElse("")
                        .matches("(?i)name|id")) {
            features.put(COLUMN_MAPPING, "name");
        }
        if (keepsRows
                && stored.isPresent()
                && !stored.get().property(TYPE_WIDENING).equals("true")) {
            Map<String, DataType> typed = Types.leaves(stored.get().schema());
            typed.values().removeIf(NullType.class::isInstance);
            if (!Types.leaves(schema).entrySet().containsAll(typed.entrySet())) {
                features.put(TYPE_WIDENING, "true");
            }
        }
        return features;
    }

    /** Of the properties only ours are compared: Delta turns some declared ones into its protocol. */
    private static boolean differs(TableLayout stored, TableLayout wanted) {
        return !stored.withProperties(ours(stored)).equals(wanted.withProperties(ours(wanted)));
    }

    private static Map<String, String> ours(TableLayout layout) {
        Map<String, String> ours = new HashMap<>(layout.properties());
        ours.keySet().removeIf(key -> !key.startsWith("millrace."));
        return ours;
    }

    private Optional<TableVersion> checkOwner(Optional<TableVersion> stored) {
        String owner = stored.map(table -> table.property(TableProperties.PIPELINE))
                .orElse(storage.folder().id());
        if (!owner.equals(storage.folder().id())) {
            throw new ProblemException(
                    Reason.TableOwnedElsewhere,
                    owner.isEmpty()
                            ? "The table %s already exists, and no pipeline made it.".formatted(name)
                            : "The table %s belongs to the pipeline %s.".formatted(name, owner),
                    "Give this dataset another name or schema, drop that table first, or take it over with spec.adopt.");
        }
        return stored;
    }
}
