package dev.millrace.studio;

import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.http.HttpException;
import dev.millrace.protocol.Excerpt;
import dev.millrace.protocol.PipelineGraph;
import dev.millrace.report.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pipelines as one caller may see them. What is forbidden or missing is an {@link HttpException}, whose message the page
 * shows. The page's {@code types.d.ts} mirrors the answers.
 */
public interface StudioBackend {
    /** The graph's version lets the page fetch it only when it has changed, and is null if there is none yet. */
    record PipelineDetail(PipelineSummary summary, @Nullable String graphVersion) {}

    record UpdateDetail(UpdateSummary summary, PipelineUpdateStatus status) {}

    /** The notes say why code or rows are missing. */
    record Errors(List<ErrorDetail> errors, List<String> notes) {}

    record ErrorDetail(
            Problem problem,
            @Nullable Excerpt excerpt,
            @Nullable String detail) {}

    String viewerName();

    List<PipelineSummary> pipelines();

    PipelineDetail pipeline(String namespace, String name);

    PipelineGraph graph(String namespace, String pipeline);

    /** Newest first, after those that have no place in the queue yet. */
    List<UpdateSummary> updates(String namespace, String pipeline);

    UpdateDetail update(String namespace, String name);

    Errors errors(String namespace, String update);
}
