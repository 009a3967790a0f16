package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@ValidationRule(
        value =
                "has(self.type) || !(has(self.comment) || has(self.schema) || has(self.partitionBy) || has(self.clusterBy) || has(self.properties))",
        message = "comment, schema, partitionBy, clusterBy and properties need type, since they declare the dataset")
@ValidationRule(
        value = "has(self.type) || !has(self.rowFilter)",
        message = "rowFilter needs type, since it declares the dataset")
@ValidationRule(
        value = "!has(self.partitionBy) || !has(self.clusterBy)",
        message = "set only one of partitionBy and clusterBy")
@ValidationRule(
        value = "!has(self.refreshPolicy) || (has(self.type) && self.type == 'MaterializedView')",
        message = "refreshPolicy needs type: MaterializedView")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record FlowTarget(
        @JsonPropertyDescription("The dataset, with one to three parts as in SQL.") @Required @Size(min = 1, max = 1024)
        String name,

        @JsonPropertyDescription(
                "Declares the dataset. Without it, the dataset is a streaming table that is declared elsewhere.")
        @Nullable
        Type type,

        @JsonPropertyDescription("The dataset's comment.") @Nullable
        String comment,

        @JsonPropertyDescription("The column list as in SQL, such as \"id BIGINT NOT NULL, name STRING\".") @Nullable
        String schema,

        @JsonPropertyDescription(
                "Which rows a reader sees: a function that the Pipeline's SQL declares and its arguments, such as \"in_region ON (region)\".")
        @Size(min = 1)
        @Nullable
        String rowFilter,

        @JsonPropertyDescription("The partition columns.") List<String> partitionBy,
        @JsonPropertyDescription("The clustering columns.") List<String> clusterBy,
        @JsonPropertyDescription("Table properties.") Map<String, String> properties,

        @JsonPropertyDescription(
                "When a materialized view is refreshed from the changes in its sources. Auto by default.")
        @Nullable
        RefreshPolicy refreshPolicy) {

    public FlowTarget {
        partitionBy = Api.listOrEmpty(partitionBy);
        clusterBy = Api.listOrEmpty(clusterBy);
        properties = Api.mapOrEmpty(properties);
    }

    public enum Type {
        StreamingTable,
        MaterializedView,
        View
    }

    public enum RefreshPolicy {
        Auto,
        Incremental,
        IncrementalStrict,
        Full
    }
}
