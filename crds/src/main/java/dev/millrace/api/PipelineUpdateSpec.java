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
                        + " && self.configuration == oldSelf.configuration && self.quarantine == oldSelf.quarantine"
                        + " && self.resetCheckpoints == oldSelf.resetCheckpoints && self.statements == oldSelf.statements && self.backfill == oldSelf.backfill"
                        + " && self.acceptLoss == oldSelf.acceptLoss",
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

        @JsonPropertyDescription("Expectations, by name, whose violations go to quarantine in this update.")
        @Default("[]")
        @Size(max = 100)
        List<String> quarantine,

        @JsonPropertyDescription("Streams that start again at a given place. Their tables keep their rows.")
        @Default("[]")
        @Size(max = 100)
        List<CheckpointReset> resetCheckpoints,

        @JsonPropertyDescription(
                "DELETE or UPDATE statements on the pipeline's streaming tables. Each runs once, before the flows.")
        @Default("[]")
        @Size(max = 100)
        List<String> statements,

        @JsonPropertyDescription(
                "Runs only these ONCE or REPLACE WHERE flows, over the range that configuration gives.")
        @Default("[]")
        @Size(max = 100)
        List<String> backfill,

        @JsonPropertyDescription(
                "Tables that may be fully refreshed though their sources no longer have all their rows.")
        @Default("[]")
        @Size(max = 1000)
        List<String> acceptLoss,

        @JsonPropertyDescription("Stops the update. It is the only field that may change.")
        boolean cancel) {

    public PipelineUpdateSpec {
        refresh = Api.listOrEmpty(refresh);
        fullRefresh = Api.listOrEmpty(fullRefresh);
        configuration = Api.mapOrEmpty(configuration);
        quarantine = Api.listOrEmpty(quarantine);
        resetCheckpoints = Api.listOrEmpty(resetCheckpoints);
        statements = Api.listOrEmpty(statements);
        backfill = Api.listOrEmpty(backfill);
        acceptLoss = Api.listOrEmpty(acceptLoss);
    }
}
