package dev.millrace.studio;

import dev.millrace.http.HttpException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * One page of the Pipelines that pass the filters.
 *
 * @param states how many pass the other filters, in each state
 * @param namespaces of all that the viewer may list, as is {@code serviceAccounts}
 */
record PipelineList(
        List<PipelineSummary> items,
        int total,
        int page,
        int pages,
        Map<PipelineSummary.State, Long> states,
        List<String> namespaces,
        List<String> serviceAccounts) {
    private static final int PAGE_SIZE = 50;

    static PipelineList of(List<PipelineSummary> visible, Map<String, String> query) {
        var selector = LabelSelector.parse(query.getOrDefault("selector", ""));
        String search = query.getOrDefault("search", "").strip().toLowerCase(Locale.ROOT);
        var inAnyState = visible.stream()
                .filter(pipeline -> pipeline.name().contains(search)
                        && selector.test(pipeline.labels())
                        && passes(query, "namespace", pipeline.namespace())
                        && passes(query, "serviceAccount", pipeline.serviceAccount()))
                .toList();
        var found = inAnyState.stream()
                .filter(pipeline -> passes(query, "state", pipeline.state().name()))
                .sorted(Comparator.comparing(PipelineSummary::state)
                        .thenComparing(PipelineSummary::namespace)
                        .thenComparing(PipelineSummary::name))
                .toList();
        int pages = Math.max(1, (found.size() + PAGE_SIZE - 1) / PAGE_SIZE);
        int page = Math.min(pages, page(query.getOrDefault("page", "1")));
        return new PipelineList(
                found.subList((page - 1) * PAGE_SIZE, Math.min(found.size(), page * PAGE_SIZE)),
                found.size(),
                page,
                pages,
                inAnyState.stream().collect(Collectors.groupingBy(PipelineSummary::state, Collectors.counting())),
                choices(visible, PipelineSummary::namespace),
                choices(visible, PipelineSummary::serviceAccount));
    }

    private static boolean passes(Map<String, String> query, String filter, String value) {
        return query.getOrDefault(filter, value).equals(value);
    }

    private static int page(String text) {
        if (!text.matches("[1-9][0-9]{0,5}")) {
            throw new HttpException(400, "The page must be a number from 1 to 999999.");
        }
        return Integer.parseInt(text);
    }

    private static List<String> choices(List<PipelineSummary> pipelines, Function<PipelineSummary, String> field) {
        return pipelines.stream().map(field).distinct().sorted().toList();
    }
}
