package dev.millrace.engine.spark.plan;

import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.Lexer;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.engine.spark.Trees;
import dev.millrace.engine.spark.dialect.Parsers;
import dev.millrace.engine.spark.dialect.Qualify;
import dev.millrace.report.Place;
import dev.millrace.report.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.OrderUtils;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias$;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.classic.Dataset$;
import org.apache.spark.sql.classic.ExpressionUtils$;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Turns parsed SQL into Datasets and Columns, with Spark's objections placed in the user's source. */
public final class Queries {
    /** Spark's parser turns these into the date or time of that moment. */
    private static final Pattern MOVING_DATE =
            Pattern.compile("(?i)\\b(date|timestamp\\w*)\\s*['\"]\\s*(now|today|tomorrow|yesterday)\\b");

    private static final Pattern USER = Pattern.compile("(?i)\\buser\\s*\\(");
    private static final int LONGEST_PLAN = 16 << 10;

    private Queries() {}

    public static Dataset<Row> analyze(SparkSession spark, LogicalPlan plan, Snippet sql) {
        try {
            return ofRows(spark, plan);
        } catch (Exception e) {
            if (SparkErrors.condition(e).equals("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW")) {
                String alias = ((AnalysisException) e).getMessageParameters().getOrDefault("lca", "");
                LogicalPlan spelledOut = Qualify.inline(plan, alias.replace("`", ""));
                if (!spelledOut.fastEquals(plan)) {
                    return analyze(spark, spelledOut, sql);
                }
            }
            throw SparkErrors.placed(e, sql, Reason.InvalidQuery);
        }
    }

    /** Throws if Spark would refuse the command. It does not run. */
    public static void checkCommand(SparkSession spark, String command, Place place) {
        try {
            spark.sessionState()
                    .executePlan(spark.sessionState().sqlParser().parsePlan(command), CommandExecutionMode.SKIP())
                    .assertAnalyzed();
        } catch (Exception e) {
            throw SparkErrors.placed(e, place, Reason.InvalidQuery);
        }
    }

    /** Answers current_catalog() and current_schema() from the scope, since one session serves many. */
    public static LogicalPlan inScope(LogicalPlan plan, Scope scope) {
        Map<String, String> answers = Map.of(
                "current_catalog",
                scope.catalog(),
                "current_schema",
                scope.schema(),
                "current_database",
                scope.schema());
        UnaryOperator<Expression> answer = part -> {
            String value = part instanceof UnresolvedFunction function
                    ? answers.get(function.nameParts().last().toLowerCase(Locale.ROOT))
                    : null;
            return value == null ? part : Literal.create(value, DataTypes.StringType);
        };
        return Trees.everywhere(plan, answer);
    }

    /** No rows, with these columns: it stands for a table that may not exist yet. */
    public static Dataset<Row> placeholder(SparkSession spark, StructType schema, boolean streaming) {
        return ofRows(
                spark,
                new LocalRelation(
                        Scala.seq(Scala.list(DataTypeUtils.toAttributes(schema))),
                        Scala.seq(List.of()),
                        streaming,
                        Option.empty()));
    }

    /** Whether the rows come from a {@link #placeholder}. */
    public static boolean readsPlaceholder(Dataset<Row> rows) {
        return rows.queryExecution()
                .analyzed()
                .exists(node ->
                        node instanceof LocalRelation local && local.data().isEmpty());
    }

    /** The same rows, to be computed with this session's settings. */
    public static Dataset<Row> in(SparkSession spark, Dataset<Row> rows) {
        return ofRows(spark, rows.queryExecution().analyzed());
    }

    /** The same rows, under a name by which their columns can be qualified. */
    public static Dataset<Row> named(List<String> name, Dataset<Row> rows) {
        return ofRows(rows.sparkSession(), aliased(name, rows));
    }

    /** The analysed plan as a tree of text, without the names by which Millrace marks its parts. */
    public static String explain(Dataset<Row> rows) {
        return StringUtils.abbreviate(
                withoutMarks(rows.queryExecution().analyzed()).treeString(), LONGEST_PLAN);
    }

    private static LogicalPlan withoutMarks(LogicalPlan plan) {
        return plan instanceof SubqueryAlias alias
                        && alias.identifier().toString().contains("__millrace_")
                ? withoutMarks(alias.child())
                : plan.mapChildren(Queries::withoutMarks);
    }

    public static Column expression(Snippet sql) {
        return ExpressionUtils$.MODULE$.column(Parsers.expression(sql));
    }

    /** A condition on these rows. Throws unless it is one that can be told from each row alone. */
    public static Column condition(Dataset<Row> rows, Snippet sql) {
        try {
            // On bare columns, so that Spark cannot reach for one that the query has left out.
            LogicalPlan columns = placeholder(rows.sparkSession(), rows.schema(), false)
                    .queryExecution()
                    .analyzed();
            ofRows(rows.sparkSession(), new Filter(Parsers.expression(sql), columns));
            return expression(sql);
        } catch (Exception e) {
            throw SparkErrors.placed(e, sql, Reason.InvalidQuery);
        }
    }

    /** The top-level column of exactly this name, dots and backticks included. */
    public static Column column(String name) {
        return functions.col(quote(name));
    }

    public static Column column(String alias, String name) {
        return functions.col(alias + "." + quote(name));
    }

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** Names ignore letter case. */
    public static Optional<StructField> field(StructType struct, String name) {
        return Arrays.stream(struct.fields())
                .filter(field -> field.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public static boolean isOrderable(DataType type) {
        return OrderUtils.isOrderable(type);
    }

    /** The type of an expression on these rows. */
    public static DataType typeOf(Dataset<Row> rows, Snippet sql) {
        try {
            return placeholder(rows.sparkSession(), rows.schema(), false)
                    .select(expression(sql))
                    .schema()
                    .fields()[0]
                    .dataType();
        } catch (Exception e) {
            throw SparkErrors.placed(e, sql, Reason.InvalidQuery);
        }
    }

    /** What a node of a plan takes its files from, if it reads any. */
    public static Optional<FileIndex> fileIndex(LogicalPlan node) {
        return node instanceof LogicalRelation relation && relation.relation() instanceof HadoopFsRelation files
                ? Optional.of(files.location())
                : Optional.empty();
    }

    public static List<FileIndex> fileIndexes(Dataset<Row> rows) {
        return Scala.list(planOf(rows).collectWithSubqueries(Scala.partial(Queries::fileIndex)));
    }

    /** The rows as a plan, under a name by which a query can qualify their columns. */
    public static LogicalPlan aliased(List<String> name, Dataset<Row> rows) {
        return SubqueryAlias$.MODULE$.apply(Scala.seq(name), planOf(rows));
    }

    public static LogicalPlan planOf(Dataset<Row> rows) {
        return rows.queryExecution().analyzed();
    }

    public static Dataset<Row> ofRows(SparkSession spark, LogicalPlan plan) {
        return Dataset$.MODULE$.ofRows((org.apache.spark.sql.classic.SparkSession) spark, plan);
    }

    /** Whether the query reads the clock or its identity, so that its result can change while its sources do not. */
    public static boolean readsClock(Snippet sql) {
        return MOVING_DATE.matcher(sql.text()).find()
                || Lexer.tokens(sql.text()).stream()
                        .anyMatch(token -> token.isAny(
                                "current_date",
                                "current_timestamp",
                                "current_time",
                                "curdate",
                                "now",
                                "getdate",
                                "localtimestamp",
                                "unix_timestamp",
                                "current_user",
                                "session_user",
                                "is_member",
                                "is_account_group_member"))
                || USER.matcher(sql.text()).find();
    }
}
