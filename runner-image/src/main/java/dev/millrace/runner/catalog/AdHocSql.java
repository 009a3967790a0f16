package dev.millrace.runner.catalog;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.definition.Suggestions;
import dev.millrace.runner.spark.SparkErrors;
import dev.millrace.runner.spark.catalog.CommandSessions;
import dev.millrace.runner.spark.catalog.Statement;
import dev.millrace.runner.storage.Storage;
import dev.millrace.runner.storage.StoredTable;
import dev.millrace.runner.storage.TableName;
import dev.millrace.runner.upkeep.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;

/** Runs a statement that belongs to no pipeline. It may read any table, and change those that no pipeline owns. */
public final class AdHocSql {
    private static final String CATALOG = "main";
    private static final String SCHEMA = "default";

    private final Catalogs catalogs;

    private AdHocSql(Catalogs catalogs) {
        this.catalogs = catalogs;
    }

    /** A command has run when this returns; a query runs when its rows are asked for. */
    public static Dataset<Row> run(SparkSession spark, Catalogs catalogs, String statement) {
        catalogs.main().checkFormat();
        SparkSession session = CommandSessions.from(spark);
        catalogs.install(session, CATALOG);
        session.conf().set("spark.sql.defaultCatalog", CATALOG);
        try {
            Statement parsed = Statement.parse(session, statement);
            parsed.targets().forEach(target -> new AdHocSql(catalogs).requireUnowned(target, parsed.drops()));
            return session.sql(statement);
        } catch (AnalysisException e) {
            throw explain(e, catalogs);
        }
    }

    private void requireUnowned(List<String> parts, boolean drops) {
        if (parts.size() > 3 || parts.get(0).equalsIgnoreCase("spark_catalog")) {
            throw new ProblemException(
                    Reason.Unsupported,
                    "%s is not a name in the storage.".formatted(String.join(".", parts)),
                    "Write table, schema.table or catalog.schema.table.");
        }
        TableName name = qualify(parts);
        if (parts.size() == 2 && parts.get(1).contains("/")) {
            requireUnowned(new Path(parts.get(1)));
        }
        if (!Storage.canHold(name)) {
            return;
        }
        catalogs.requireWritable(name);
        catalogs.view(name).ifPresent(view -> {
            throw owned("view " + name, view.owner());
        });
        StoredTable.at(catalogs.storage(name.catalog()), catalogs.locate(name))
                .flatMap(StoredTable::owner)
                .filter(owner -> !(drops && Inventory.listsAsRemoved(catalogs.main(), owner, name)))
                .ifPresent(owner -> {
                    throw owned("table " + name, owner);
                });
    }

    /** A path may also name a partition, or any other folder inside a table. */
    private void requireUnowned(Path path) {
        for (Path folder = Storage.at(path.toString(), catalogs.main().hadoop()).root();
                !folder.isRoot();
                folder = folder.getParent()) {
            Optional<StoredTable> table = StoredTable.at(catalogs.main(), folder);
            if (table.isPresent()) {
                Optional<String> owner = table.get().owner();
                if (owner.isPresent()) {
                    throw owned("table at " + folder, owner.get());
                }
                return;
            }
        }
    }

    private static TableName qualify(List<String> parts) {
        int size = parts.size();
        return new TableName(
                size > 2 ? parts.get(size - 3) : CATALOG, size > 1 ? parts.get(size - 2) : SCHEMA, parts.get(size - 1));
    }

    private static ProblemException owned(String what, String owner) {
        return new ProblemException(
                Reason.TableOwnedElsewhere,
                "The %s belongs to pipeline %s, and only that pipeline may change it.".formatted(what, owner),
                "Change the pipeline's code or its input, or work on a copy made with CREATE TABLE ... AS SELECT.");
    }

    private static ProblemException explain(AnalysisException error, Catalogs catalogs) {
        String message = SparkErrors.summary(error);
        String written = error.getMessageParameters().get("relationName");
        Problem problem;
        if (error instanceof ParseException) {
            problem = new Problem(Reason.SyntaxError, message, "Correct the statement.", null);
        } else if (SparkErrors.condition(error).equals("TABLE_OR_VIEW_NOT_FOUND") && written != null) {
            TableName name = qualify(Statement.nameParts(written));
            List<String> neighbours = Stream.concat(
                            catalogs.tables(name.catalog(), name.schema()).stream(),
                            catalogs.views(name.catalog(), name.schema()).stream())
                    .map(TableName::table)
                    .toList();
            problem = new Problem(
                    Reason.UnknownDataset,
                    "There is no table or view %s in %s."
                            .formatted(name, catalogs.storage(name.catalog()).root()),
                    Suggestions.orElse(
                            name.table(), neighbours, "Check --storage, and look at SHOW SCHEMAS and SHOW TABLES."),
                    null);
        } else {
            problem = new Problem(Reason.InvalidQuery, message, "Correct the statement.", null);
        }
        return new ProblemException(problem, null, error);
    }
}
