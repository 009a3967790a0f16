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
@JsonClassDescription("One run of a Pipeline, made by the operator or by anyone who wants a run.")
@AdditionalPrinterColumn(name = "Pipeline", jsonPath = ".spec.pipelineRef.name")
@AdditionalPrinterColumn(name = "State", jsonPath = ".status.state")
@AdditionalPrinterColumn(name = "Cause", jsonPath = ".status.cause")
@AdditionalPrinterColumn(name = "Attempt", jsonPath = ".status.attempt", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Rows", jsonPath = ".status.outputRows", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.reason")
@AdditionalPrinterColumn(name = "Driver", jsonPath = ".status.driverPod", priority = 1)
@AdditionalPrinterColumn(name = "Message", jsonPath = ".status.conditions[?(@.type==\"Ready\")].message", priority = 1)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
public class PipelineUpdate extends CustomResource<PipelineUpdateSpec, PipelineUpdateStatus> implements Namespaced {
    @Override
    @Required
    @JsonPropertyDescription("What is asked for.")
    public PipelineUpdateSpec getSpec() {
        return super.getSpec();
    }

    @Override
    @Default(ResourceStatus.UNSEEN)
    @JsonPropertyDescription("What the operator has seen and done.")
    public PipelineUpdateStatus getStatus() {
        return requireNonNullElseGet(super.getStatus(), PipelineUpdateStatus::new);
    }
}
