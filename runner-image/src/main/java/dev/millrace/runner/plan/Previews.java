package dev.millrace.runner.plan;

import dev.millrace.runner.definition.DatasetDefinition;
import dev.millrace.runner.definition.DatasetKind;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.graph.Input;
import dev.millrace.runner.graph.Preview;
import dev.millrace.runner.graph.TableNode;
import dev.millrace.runner.spark.delta.TableVersion;
import dev.millrace.runner.spark.policy.FunctionBodies;
import dev.millrace.runner.storage.TableName;
import dev.millrace.runner.storage.TableProperties;
import dev.millrace.runner.table.Target;
import dev.millrace.runner.table.Writer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Works out the columns of just those tables that code looks into. Their mistakes are left to the validation. */
public final class Previews implements Preview {
    private final Writer writer;
    private final Planner planner;
    private final TableReads reads;
    private final FlowSessions sessions;
    private final boolean emptied;
    private final Analysis analysis;
    private final Set<TableName> analysed = new HashSet<>();

    /** If the update may empty tables, all are taken to have only the columns that their queries give. */
    public Previews(Writer writer, Planner planner, FlowSessions sessions, boolean emptied) {
        this.writer = writer;
        this.planner = planner;
        this.reads = new TableReads(writer);
        this.sessions = sessions;
        this.emptied = emptied;
        this.analysis = new Analysis(planner, reads, sessions, (view, flow, rows) -> {}, new Findings());
    }

    @Override
    public SparkSession session(Scope scope) {
        return sessions.of(scope);
    }

    @Override
    public Dataset<Row> open(SparkSession spark, Input input, List<TableNode> tables) {
        return planner.rehearsal(spark, leaf -> {
                    if (leaf.origin() instanceof Input.OfPolicy table) {
                        analyse(table.name(), tables);
                        return analysis.open(spark, leaf);
                    }
                    if (!(leaf.origin() instanceof Input.Declared own)) {
                        return reads.open(spark, leaf);
                    }
                    analyse(own.table().name(), tables);
                    Optional<StructType> stored = reads.locate(leaf)
                            .flatMap(folder -> TableVersion.at(spark, folder))
                            .map(TableVersion::schema);
                    Optional<StructType> coming = analysis.schema(own.name());
                    // Code that takes its next read from these rows gets further with the real ones.
                    return stored.isPresent()
                                    && FunctionBodies.tables(own.table().policy())
                                            .isEmpty()
                                    && (coming.isEmpty() || coming.equals(stored))
                            ? reads.open(spark, leaf)
                            : analysis.open(spark, leaf);
                })
                .open(input);
    }

    @Override
    public Optional<DatasetKind> storedKind(DatasetDefinition table, Scope scope) {
        return TableVersion.at(sessions.of(scope), writer.locate(table))
                .map(stored -> stored.property(TableProperties.TYPE))
                .filter(kind -> !kind.isEmpty())
                .map(DatasetKind::valueOf);
    }

    private void analyse(TableName name, List<TableNode> tables) {
        if (analysed.add(name)) {
            tables.stream().filter(each -> each.name().equals(name)).forEach(table -> {
                table.flows().forEach(flow -> flow.upstream().forEach(source -> analyse(source, tables)));
                FunctionBodies.tables(table.definition().policy()).forEach(source -> analyse(source, tables));
                analysis.table(new Target(table, writer), emptied);
            });
        }
    }
}
