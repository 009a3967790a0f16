package dev.millrace.api;

import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;

@Group(Api.GROUP)
@Version(Api.VERSION)
@Categories(Api.CATEGORY)
@JsonClassDescription("A rule that the rows of one or many Pipelines' datasets should meet.")
@AdditionalPrinterColumn(name = "Pipeline", jsonPath = ".spec.pipelineRef.name")
@AdditionalPrinterColumn(
        name = "Matched",
        jsonPath = ".status.matchedPipelines",
        type = AdditionalPrinterColumn.Type.INTEGER,
        priority = 1)
@AdditionalPrinterColumn(name = "Action", jsonPath = ".spec.action")
@AdditionalPrinterColumn(name = "Ready", jsonPath = ".status.conditions[?(@.type==\"Ready\")].status")
@AdditionalPrinterColumn(name = "Passed", jsonPath = ".status.passed", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Failed", jsonPath = ".status.failed", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type==\"Ready\")].message", priority = 1)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public class Expectation extends CustomResource<ExpectationSpec, ExpectationStatus> implements Namespaced {
    @Override
    @Required
    @JsonPropertyDescription("What is asked for.")
    public ExpectationSpec getSpec() {
        return super.getSpec();
    }

    @Override
    @Default(ResourceStatus.UNSEEN)
    @JsonPropertyDescription("What the operator has seen and done.")
    public ExpectationStatus getStatus() {
        return requireNonNullElseGet(super.getStatus(), ExpectationStatus::new);
    }
}
