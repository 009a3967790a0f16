package dev.millrace.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.PipelineUpdate;
import dev.millrace.report.FlowReport;
import org.junit.jupiter.api.Test;

class SerializationTest {
    @Test
    void readsAStatusWithValuesOfALaterRelease() {
        PipelineUpdate update = Serialization.create().unmarshal("""
            {"apiVersion": "millrace.dev/v1alpha1", "kind": "PipelineUpdate", "spec": {"pipelineRef": {"name": "shop"}},
             "status": {"state": "Running", "stopCause": "Novel", "flows": [{"name": "orders", "state": "Running", "technique": "Novel"}]}}
            """, PipelineUpdate.class);

        assertThat(update.getStatus().stopCause).isNull();
        assertThat(update.getStatus().flows)
                .extracting(FlowReport::name, FlowReport::technique)
                .containsExactly(tuple("orders", null));
    }
}
