package dev.millrace.runner.table;

import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.definition.TableShape;
import dev.millrace.runner.spark.delta.DeltaCommit;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.storage.TableProperties;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The table that takes another's violating rows. Delta cannot commit to two tables at once, so one batch goes:
 *
 * <ol>
 *   <li>the files of both are written, and the quarantine's are listed in a pending note, under a random token;
 *   <li>the table commits, with the token;
 *   <li>the quarantine commits, with the token.
 * </ol>
 *
 * After a crash before 2, the note's token is in neither table: it is ignored and the batch runs again. After a crash
 * before 3, it is only in the table, and {@link #settle} makes the missing commit from the note. The batch is never
 * judged twice, so a rule that has changed meanwhile can neither lose a row nor put it in both.
 */
final class Quarantine {
    private static final String TOKEN = "millrace-quarantine";

    /** A stored format. */
    private record Pending(long token, List<String> changes) {}

    private final DatasetDefinition definition;
    private final OwnedTable table;
    private final Writer writer;

    Quarantine(DatasetDefinition guarded, Writer writer) {
        this.definition = new DatasetDefinition(
                guarded.quarantineName(), guarded.kind(), false, TableShape.PLAIN, guarded.place());
        this.table = new OwnedTable(definition.name(), writer.locate(definition), writer);
        this.writer = writer;
    }

    OwnedTable table() {
        return table;
    }

    /** Makes the table, or lets it follow the schema and the generation of the one that it guards. */
    void prepare(SparkSession spark, StructType guarded, String generation, boolean keepsRows) {
        List<StructType> wanted = List.of(Schemas.ofQuarantine(guarded));
        Optional<TableVersion> stored = table.current(spark)
                .filter(old -> old.property(TableProperties.GENERATION).equals(generation));
        boolean keeps = stored.isPresent()
                && (keepsRows || Types.bare(stored.get().schema()).equals(wanted.get(0)));
        StructType schema = keeps ? Schemas.evolved(definition, stored.get().schema(), wanted) : wanted.get(0);
        DeltaCommit commit = table.begin(spark, Layouts.of(definition, schema), definition.kind(), generation, keeps);
        if (!keeps && commit.base().isPresent()) {
            commit.removeAll();
        }
        table.commit(commit, Map.of());
    }

    /** Step 1. The token goes into the given commit of the guarded table. */
    void stage(Dataset<Row> rows, Consumer<DeltaCommit> removal, String generation, DeltaCommit guarded) {
        DeltaCommit files = table.begin(rows.sparkSession());
        removal.accept(files);
        files.write(Alignment.to(rows, definition, files.base().orElseThrow().schema()));
        if (!files.isEmpty()) {
            long token = UUID.randomUUID().getMostSignificantBits() >>> 1;
            writer.fence().run();
            writer.files().write(note(generation), new Pending(token, files.fileChanges()));
            guarded.mark(TOKEN, token);
        }
    }

    /** Step 3, if it is due. */
    void settle(SparkSession spark, TableVersion guarded) {
        Long token = guarded.marks().get(TOKEN);
        Path note = note(guarded.property(TableProperties.GENERATION));
        Optional<Pending> pending =
                token == null ? Optional.empty() : writer.files().read(note, Pending.class);
        if (pending.isPresent() && Objects.equals(token, pending.get().token())) {
            DeltaCommit commit = table.begin(spark);
            if (commit.base().isPresent()
                    && !Objects.equals(token, commit.base().get().marks().get(TOKEN))) {
                commit.adopt(pending.get().changes());
                commit.mark(TOKEN, pending.get().token());
                table.commit(commit, Map.of());
            }
            writer.files().delete(note);
        }
    }

    private Path note(String generation) {
        return new Path(new Path(writer.folder().state(), generation), "quarantine.json");
    }
}
