package dev.millrace.runner.graph;

import dev.millrace.report.Place;
import dev.millrace.runner.catalog.Catalogs;
import dev.millrace.runner.catalog.EventLogs;
import dev.millrace.runner.connector.KafkaReads;
import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.definition.JdbcRead;
import dev.millrace.runner.definition.Relation;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.Glob;
import dev.millrace.runner.files.options.PlainReader;
import dev.millrace.runner.secret.Redaction;
import dev.millrace.runner.storage.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One read in a query.
 *
 * @param alias the name by which the query can qualify its columns
 * @param options Delta's read options, whose keys ignore letter case
 */
public record Input(Origin origin, List<String> alias, boolean streaming, Map<String, String> options, Place place) {
    /** Where the rows are. */
    public sealed interface Origin {}

    /** A name that has not been looked up yet. */
    public record Written(List<String> parts) implements Origin {}

    /** A table of this pipeline, or its quarantine table. */
    public record Declared(DatasetDefinition table, boolean quarantine) implements Origin {
        public TableName name() {
            return quarantine ? table.quarantineName() : table.name();
        }
    }

    /** A table in a catalog that this pipeline does not declare. */
    public record Stored(TableName name) implements Origin {}

    public record DeltaFolder(String path) implements Origin {}

    /** A call of event_log that has not been looked up yet. */
    public record LogOf(Relation.Call call) implements Origin {}

    public record FromFiles(FileRead read) implements Origin {}

    /** Neither a table nor files, so only a read can tell whether it has changed. */
    public sealed interface External extends Origin {}

    public record Database(JdbcRead read) implements External {}

    /** What the push endpoint of this table has accepted. The columns are DDL. */
    public record Pushed(TableName table, String columns) implements External {}

    /** Whatever else one of Spark's own readers can open. The schema is DDL. */
    public record Connector(
            String format,
            List<String> paths,
            Map<String, String> options,
            @Nullable String schema) implements External {}

    /** A view, whose query runs inside the reader. */
    public record View(DatasetDefinition definition, Query query, List<Rule> rules) implements Origin {}

    /** A table that a policy reads. It is looked up when the policy is applied, and is no input of any query. */
    public record OfPolicy(TableName name) implements Origin {}

    public static Input ofPolicy(TableName table, Place place) {
        return new Input(new OfPolicy(table), List.of(table.table()), false, Map.of(), place);
    }

    public boolean hasFlag(String option) {
        return Boolean.parseBoolean(options.get(option));
    }

    /** Whether it reads the table's changes as rows, and not the table. */
    public boolean readsChangeFeed() {
        return hasFlag("readChangeFeed") || hasFlag("readChangeData");
    }

    public Optional<PlainReader> plainReader() {
        return origin instanceof FromFiles files
                ? Optional.ofNullable(files.read().plain())
                : Optional.empty();
    }

    /** The same read, with Spark's own reader behind one of PySpark's readers of files. */
    public Input bySpark() {
        return plainReader()
                .map(read -> from(new Connector(read.format(), read.paths(), read.options(), read.schema()), alias))
                .orElse(this);
    }

    /** What it reads, in words that are stored and so must not change. */
    public String source() {
        String prefix = readsChangeFeed() ? "the changes of " : "";
        if (origin instanceof Declared table) {
            return prefix + table.name();
        } else if (origin instanceof Stored table) {
            return prefix + table.name();
        } else if (origin instanceof View view) {
            return "the view " + view.definition().name();
        } else if (origin instanceof Pushed pushed) {
            return "push[" + pushed.table() + "]";
        } else if (origin instanceof Database database) {
            String cursor = database.read().cursor();
            return "jdbc[" + database.read().table() + (cursor == null ? "" : " by " + cursor.toLowerCase(Locale.ROOT))
                    + "]";
        } else if (bySpark().origin instanceof Connector other) {
            Stream<String> topics =
                    KafkaReads.TOPIC_OPTIONS.stream().map(other.options()::get).filter(Objects::nonNull);
            return other.format()
                    + Stream.concat(other.paths().stream().map(Input::withoutSlash), topics)
                            .toList();
        }
        return prefix
                + withoutSlash(origin instanceof FromFiles files ? files.read().path() : ((DeltaFolder) origin).path());
    }

    /** What it reads, as lineage names it. */
    public String dataset() {
        if (origin instanceof Declared table) {
            return table.name().dotted();
        } else if (origin instanceof Stored table) {
            return table.name().dotted();
        } else if (origin instanceof View view) {
            return view.definition().name().dotted();
        } else if (origin instanceof Database database) {
            return database.read().table();
        }
        String table = origin instanceof Connector other ? other.options().get(JdbcRead.TABLE) : null;
        return Redaction.of(table != null ? table : new Input(origin, alias, streaming, Map.of(), place).source());
    }

    /** Whether it may read rows of that {@link #source}: the same one, or a folder and a part of it. */
    public boolean overlaps(String other) {
        String own = root(source());
        String theirs = root(other);
        return source().equals(other)
                || (origin instanceof FromFiles
                        && !theirs.isEmpty()
                        && !(own.isEmpty() && plainReader().isPresent())
                        && (own.startsWith(theirs) || theirs.startsWith(own)));
    }

    private static String root(String source) {
        // A read by one of PySpark's readers is named as in json[/in].
        String path = source.replaceFirst("^[\\w.]+\\[((?:\\w+:)?/[^,]*).*]$", "$1");
        return Glob.folderOf(path);
    }

    private static String withoutSlash(String path) {
        return path.replaceFirst("/+$", "");
    }

    /** The same read, with the folder of an event log in place of the call. */
    public Input located(Catalogs catalogs, Scope scope) {
        return origin instanceof LogOf log
                ? from(
                        new DeltaFolder(
                                EventLogs.locate(catalogs, scope, log.call()).toString()),
                        alias)
                : this;
    }

    public Input withOptions(Map<String, String> others) {
        return new Input(origin, alias, streaming, others, place);
    }

    Input from(Origin found, List<String> name) {
        return new Input(found, name, streaming, options, place);
    }

    Input asStream() {
        Origin streamed = origin;
        if (origin instanceof FromFiles files) {
            streamed = new FromFiles(files.read().asStream());
        } else if (origin instanceof View view) {
            streamed = new View(view.definition(), view.query().asStream(), view.rules());
        }
        return new Input(streamed, alias, true, options, place);
    }
}
