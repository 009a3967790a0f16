package dev.millrace.engine.table;

import dev.millrace.engine.graph.TableNode;
import dev.millrace.engine.model.CdcDefinition;
import dev.millrace.engine.model.DatasetDefinition;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.TableProperties;
import dev.millrace.engine.model.TableShape;
import dev.millrace.engine.spark.delta.DeltaCommit;
import dev.millrace.engine.spark.delta.TableVersion;
import dev.millrace.engine.spark.plan.Types;
import dev.millrace.engine.table.quality.ExpectationEvaluator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * A table that changes in step with another: its quarantine, its remembered change events or its ties. Delta cannot commit to two
 * tables at once, so one batch goes:
 *
 * <ol>
 *   <li>the files of both are written, and the companion's are listed in a note, named by a random token;
 *   <li>the main table commits, with the token;
 *   <li>the companion commits, with the token.
 * </ol>
 *
 * After a crash before 2, the token is in neither table: the note is ignored and the batch runs again. After a crash
 * before 3, it is only in the main table, and {@link #settle} makes the missing commit from the note. The batch is never
 * checked twice, so a rule that has changed meanwhile can neither lose a row nor put it in both.
 */
final class CompanionTable {
    /** A stored format. */
    private record Note(List<String> changes) {}

    private final DatasetDefinition definition;
    private final OwnedTable table;
    private final UpdateStorage storage;
    private final String generation;
    private final String tokenKey;

    private CompanionTable(
            DatasetDefinition definition, Path folder, UpdateStorage storage, String generation, String role) {
        this.definition = definition;
        this.table = new OwnedTable(definition, folder, storage);
        this.storage = storage;
        this.generation = generation;
        this.tokenKey = "millrace-" + role + "/" + generation;
    }

    static CompanionTable quarantine(DatasetDefinition main, UpdateStorage storage, String generation) {
        return published(main.quarantineName(), main, storage, generation, "quarantine");
    }

    static CompanionTable ties(DatasetDefinition main, UpdateStorage storage, String generation) {
        return published(CdcDefinition.tiesOf(main.name()), main, storage, generation, "ties");
    }

    private static CompanionTable published(
            TableName name, DatasetDefinition main, UpdateStorage storage, String generation, String role) {
        DatasetDefinition own =
                new DatasetDefinition(name, main.kind(), false, TableShape.PLAIN, main.place()).with(main.policy());
        return new CompanionTable(own, storage.locate(own), storage, generation, role);
    }

    /** Whether the rules can quarantine such rows, or could earlier ones, which must still be replaced with the table's. */
    static boolean quarantines(SparkSession spark, TableNode main, StructType columns, UpdateStorage storage) {
        return main.quarantines()
                && (ExpectationEvaluator.quarantines(spark, main.rules(), columns)
                        || storage.catalogs()
                                .main()
                                .holdsTable(storage.catalogs()
                                        .home(main.definition().quarantineName())));
    }

    static CompanionTable events(DatasetDefinition main, UpdateStorage storage, String generation) {
        DatasetDefinition own = new DatasetDefinition(main.name(), main.kind(), true, TableShape.PLAIN, main.place());
        return new CompanionTable(own, eventsFolder(storage, generation), storage, generation, "events");
    }

    static Path eventsFolder(UpdateStorage storage, String generation) {
        return new Path(storage.state(generation), "~events");
    }

    OwnedTable table() {
        return table;
    }

    /** Whether the main table has committed a batch that this one should hold too. */
    boolean isNeededBy(TableVersion main) {
        return main.marks().containsKey(tokenKey);
    }

    /** Makes the table, or lets it follow these columns and the main table's generation. */
    void prepare(SparkSession spark, StructType columns, boolean keepsRows) {
        List<StructType> wanted = List.of(columns);
        StructType fresh = Schemas.fresh(definition, wanted);
        Optional<TableVersion> stored = table.current(spark)
                .filter(old -> old.property(TableProperties.GENERATION).equals(generation));
        boolean keeps = stored.isPresent()
                && (keepsRows || Types.bare(stored.get().schema()).equals(fresh));
        StructType schema = keeps ? Schemas.evolved(definition, stored.get().schema(), wanted) : fresh;
        DeltaCommit commit =
                table.begin(spark, TableLayouts.of(definition, schema), definition.kind(), generation, keeps);
        if (!keeps && commit.base().isPresent()) {
            commit.removeAll();
        }
        table.commit(commit, Map.of());
    }

    /** The rows in the columns and types of this table. */
    Dataset<Row> align(Dataset<Row> rows, DeltaCommit own) {
        return SchemaAlignment.to(rows, definition, own.base().orElseThrow().schema());
    }

    /** Step 1, for a commit to this table that has its files. The token goes into the main table's commit. */
    void stage(DeltaCommit own, DeltaCommit main) {
        if (!own.isEmpty()) {
            long token = UUID.randomUUID().getMostSignificantBits() >>> 1;
            storage.fence().run();
            storage.files().write(note(token), new Note(own.fileChanges()));
            main.mark(tokenKey, token);
        }
    }

    /** Step 3, if it is due. */
    void settle(SparkSession spark, TableVersion main) {
        Long token = main.marks().get(tokenKey);
        Optional<Note> note = token == null ? Optional.empty() : storage.files().read(note(token), Note.class);
        if (token != null && note.isPresent()) {
            DeltaCommit commit = table.begin(spark);
            if (commit.base().isPresent()
                    && !token.equals(commit.base().get().marks().get(tokenKey))) {
                commit.adopt(note.get().changes());
                commit.mark(tokenKey, token);
                table.commit(commit, Map.of());
            }
            storage.files().delete(note(token));
        }
    }

    private Path note(long token) {
        return new Path(storage.state(generation), "~notes/" + token + ".json");
    }
}
