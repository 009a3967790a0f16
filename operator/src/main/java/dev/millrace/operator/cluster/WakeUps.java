package dev.millrace.operator.cluster;

import dev.millrace.api.Pipeline;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.ResourceAction;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceEvent;
import io.javaoperatorsdk.operator.processing.event.source.inbound.SimpleInboundEventSource;

/** Asks for a reconciliation that no watch would. */
final class WakeUps extends SimpleInboundEventSource<Pipeline> {
    /** The SDK passes over all other events of a Pipeline that it does not know of. */
    void introduce(Pipeline pipeline) {
        if (isRunning()) {
            getEventHandler()
                    .handleEvent(new ResourceEvent(ResourceAction.ADDED, ResourceID.fromResource(pipeline), pipeline));
        }
    }
}
