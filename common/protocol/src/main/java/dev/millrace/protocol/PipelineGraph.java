package dev.millrace.protocol;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;
import dev.millrace.report.Place;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's datasets and what each is made from, down to columns. It holds code, and no row values.
 *
 * @param datasets each after all that it reads, with the tables and files that the pipeline only reads
 */
public record PipelineGraph(List<Dataset> datasets) {
    public enum Kind {
        StreamingTable,
        MaterializedView,
        View,
        Sink,
        Quarantine,
        /** A table that the pipeline does not declare. */
        Table,
        Files,
        /** Anything else that Spark reads, such as a topic. */
        @JsonEnumDefaultValue
        Source
    }

    /**
     * A node of the graph.
     *
     * @param name as catalog.schema.name, which is how a report names it; for files, their path
     * @param columns empty if they are not known yet, as when no file has arrived
     * @param flows none for what the pipeline only reads. A view has one, which no report lists.
     */
    public record Dataset(
            String name,
            Kind kind,
            @Nullable String comment,
            @Nullable Place place,
            List<Column> columns,
            List<Rule> expectations,
            List<Flow> flows) {}

    /** Its sources are the columns of the dataset's direct inputs from which its values are computed. */
    public record Column(String name, String type, @Nullable String comment, List<Source> sources) {}

    public record Source(String dataset, String column) {}

    public record Rule(String name, String condition, String action, Place place) {}

    /** Its query is the SQL, which starts at the flow's place, or null for Python. */
    public record Flow(String name, Place place, @Nullable String query, List<Input> inputs) {}

    public record Input(String dataset, boolean streaming) {}
}
