package dev.millrace.connector.push;

import dev.millrace.connector.api.FlowHistory;
import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.SourceProvider;
import dev.millrace.connector.api.SourceRequest;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.report.Problem;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads pushed rows. Only {@code spec.push} leads here, since it also gives the Flow its endpoint. */
public final class PushConnector implements SourceProvider {
    @Override
    public String name() {
        return "push";
    }

    @Override
    public boolean reads(SourceRequest.Syntax syntax, String name) {
        return syntax == SourceRequest.Syntax.FLOW && name.equals(name());
    }

    @Override
    public Source source(SourceRequest request) {
        return new PushSource(
                new TableName(request.required("catalog"), request.required("schema"), request.required("table")),
                request.required("columns"));
    }

    @Override
    public Optional<String> loss(FlowHistory history) {
        return Optional.of("nothing else has the rows that were pushed to it")
                .filter(cause -> history.read().stream().anyMatch(identity -> identity.startsWith(PushSource.PREFIX)));
    }

    @Override
    public List<Problem> leftovers(StateFiles files, PipelineFolder pipeline, List<Source> sources) {
        return StrandedRows.find(
                files,
                pipeline,
                sources.stream()
                        .flatMap(source -> source instanceof PushSource push ? Stream.of(push.table()) : Stream.empty())
                        .toList());
    }
}
