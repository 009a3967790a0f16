package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import java.util.Map;

@ValidationRule(
        value =
                "self.pipelineRef == oldSelf.pipelineRef && self.refresh == oldSelf.refresh && self.fullRefresh == oldSelf.fullRefresh"
                        + " && self.fullRefreshAll == oldSelf.fullRefreshAll && self.validateOnly == oldSelf.validateOnly"
                        + " && self.configuration == oldSelf.configuration",
        message = "only cancel may change")
@ValidationRule(
        value = "!self.fullRefreshAll || size(self.refresh) + size(self.fullRefresh) == 0",
        message = "fullRefreshAll leaves nothing for refresh or fullRefresh to name")
public record PipelineUpdateSpec(
        @JsonPropertyDescription("The Pipeline to update.") @Required
        Reference pipelineRef,

        @JsonPropertyDescription("Updates only these datasets, and those of fullRefresh.")
        @Default("[]")
        @Size(max = 1000)
        List<String> refresh,

        @JsonPropertyDescription("Empties these tables and reads their sources again.") @Default("[]") @Size(max = 1000)
        List<String> fullRefresh,

        @JsonPropertyDescription("Fully refreshes every table that allows it.") @Default("false")
        boolean fullRefreshAll,

        @JsonPropertyDescription(
                "Checks the definition and writes nothing. Also lists what the change would force to refresh.")
        @Default("false")
        boolean validateOnly,

        @JsonPropertyDescription("Laid over the Pipeline's configuration, for this update only.") @Default("{}")
        Map<String, String> configuration,

        @JsonPropertyDescription("Stops the update. It is the only field that may change.")
        boolean cancel) {

    public PipelineUpdateSpec {
        refresh = Api.listOrEmpty(refresh);
        fullRefresh = Api.listOrEmpty(fullRefresh);
        configuration = Api.mapOrEmpty(configuration);
    }
}
