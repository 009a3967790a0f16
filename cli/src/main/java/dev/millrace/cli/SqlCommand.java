package dev.millrace.cli;

import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.catalog.AdHocSql;
import dev.millrace.runner.catalog.Catalogs;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.plan.FlowSessions;
import dev.millrace.runner.source.SourceFiles;
import dev.millrace.runner.spark.Queries;
import dev.millrace.runner.spark.Sessions;
import dev.millrace.runner.sql.Parameters;
import dev.millrace.runner.sql.Script;
import dev.millrace.runner.storage.Storage;
import dev.millrace.runner.storage.StorageSettings;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "sql", description = "Reads any table, and makes and changes tables that no pipeline owns.")
final class SqlCommand implements Callable<Integer> {
    private static final int MOST_ROWS_AS_TEXT = 1000;

    private final Terminal terminal;

    @picocli.CommandLine.Parameters(arity = "0..1", paramLabel = "STATEMENT", description = "One or more statements.")
    @Nullable
    String statement;

    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Runs the statements of this file.")
    @Nullable
    Path file;

    @Mixin
    CommonOptions options;

    SqlCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        Findings skipped = new Findings();
        Parameters parameters = new Parameters(options.settings, null);
        List<Snippet> statements = Script.statements(script(), skipped).stream()
                .map(parameters::fill)
                .toList();
        skipped.warnings().forEach(terminal::warning);
        Storage storage = Storage.at(options.storage, StorageSettings.hadoop(options.settings));
        storage.checkFormat();
        Catalogs catalogs = new Catalogs(storage, List.of(), storage.hadoop());
        SparkSession spark = new FlowSessions(
                        () -> Sessions.start(Sessions.forStart(options.settings)), new HashMap<>())
                .of(new Scope("main", "default", options.settings));
        for (Snippet sql : statements) {
            try {
                print(AdHocSql.run(spark, catalogs, sql.text()));
            } catch (ProblemException e) {
                Problem problem = e.problem();
                Place place = sql.placeOf(
                        problem.place() == null
                                ? 1
                                : Objects.requireNonNullElse(problem.place().line(), 1));
                throw new ProblemException(
                        new Problem(problem.reason(), problem.message(), problem.remedy(), place), e.detail(), e);
            }
        }
        return Main.DONE;
    }

    private Snippet script() {
        if (file != null && statement == null) {
            return SourceFiles.read(file, Place.of(file.toString()));
        } else if (statement != null && file == null) {
            return SourceFiles.text(statement, Place.of("the statement"));
        }
        throw new ProblemException(
                Reason.InvalidOption, "There must be either a statement or --file.", "See millrace sql --help.");
    }

    private void print(Dataset<Row> result) {
        if (result.columns().length == 0) {
            return;
        }
        Dataset<Row> rows = result.toDF(distinct(result.columns()));
        if (options.isJson()) {
            Column all = functions.to_json(functions.struct("*"), Map.of("ignoreNullFields", "false"));
            rows.select(all)
                    .toLocalIterator()
                    .forEachRemaining(row -> terminal.out().println(row.getString(0)));
            return;
        }
        StructField[] fields = rows.schema().fields();
        List<Row> shown = rows.select(
                        Arrays.stream(fields).map(SqlCommand::asText).toArray(Column[]::new))
                .takeAsList(MOST_ROWS_AS_TEXT + 1);
        TextTable table = new TextTable(result.columns());
        IntStream.range(0, fields.length)
                .filter(i -> fields[i].dataType() instanceof org.apache.spark.sql.types.NumericType)
                .forEach(table::alignRight);
        shown.stream()
                .limit(MOST_ROWS_AS_TEXT)
                .forEach(row -> table.add(
                        IntStream.range(0, row.size()).mapToObj(row::getString).toArray()));
        table.print(terminal.out());
        terminal.err()
                .println(
                        shown.size() > MOST_ROWS_AS_TEXT
                                ? "These are the first %d rows. --output json gives all.".formatted(MOST_ROWS_AS_TEXT)
                                : shown.size() + (shown.size() == 1 ? " row." : " rows."));
    }

    private static Column asText(StructField field) {
        Column value = Queries.column(field.name());
        return functions.coalesce(
                field.dataType().equals(DataTypes.BinaryType) ? functions.hex(value) : value.cast("string"),
                functions.lit("NULL"));
    }

    /** A repeated name gets the suffix _2, _3 and so on. */
    private static String[] distinct(String[] names) {
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        String[] unique = names.clone();
        for (int i = 0; i < names.length; i++) {
            for (int suffix = 2; !taken.add(unique[i]); suffix++) {
                unique[i] = names[i] + "_" + suffix;
            }
        }
        return unique;
    }
}
