package dev.millrace.engine.execution.repair;

import dev.millrace.engine.model.FlowDefinition;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/** Finds the flow that someone means: by its name, by its table's, or as table.flow. */
public final class FlowNames {
    private FlowNames() {}

    /** The kind is what the eligible ones are called. */
    public static FlowDefinition find(
            List<FlowDefinition> flows, String written, Predicate<FlowDefinition> eligible, String kind) {
        String name = written.replace("`", "").strip().toLowerCase(Locale.ROOT);
        List<FlowDefinition> all = flows.stream().filter(eligible).toList();
        List<FlowDefinition> named = all.stream()
                .filter(flow -> endsWith(flow.target().dotted() + "." + flow.declaredKey(), name)
                        || flow.name().dotted().equals(name))
                .toList();
        List<FlowDefinition> found = named.isEmpty()
                ? all.stream()
                        .filter(flow -> endsWith(flow.target().dotted(), name))
                        .toList()
                : named;
        if (found.size() == 1) {
            return found.get(0);
        }
        List<String> names = (found.isEmpty() ? all : found)
                .stream()
                        .map(flow -> found.isEmpty()
                                ? flow.declaredKey()
                                : flow.target().dotted() + "." + flow.declaredKey())
                        .toList();
        String choice = names.isEmpty()
                ? "It has no such flow at all."
                : "Name one of " + StringUtils.abbreviate(String.join(", ", names), 300) + ".";
        throw new ProblemException(
                Reason.UnknownDataset,
                found.isEmpty()
                        ? "The pipeline has no %s named %s.".formatted(kind, written)
                        : "Several flows are named " + written + ".",
                found.isEmpty() ? Suggestions.orElse(name, names, choice) : choice);
    }

    private static boolean endsWith(String full, String name) {
        return ("." + full).endsWith("." + name);
    }
}
