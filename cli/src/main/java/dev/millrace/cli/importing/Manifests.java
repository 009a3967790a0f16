package dev.millrace.cli.importing;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.fasterxml.jackson.dataformat.yaml.util.StringQuotingChecker;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;

/** Kubernetes objects as text for kubectl. */
public final class Manifests {
    /** YAML's readers differ in what they take for a number, a time or a truth, so only plain words go unquoted. */
    private static final class Quoting extends StringQuotingChecker {
        private static final long serialVersionUID = 1L;

        @Override
        public boolean needToQuoteName(String name) {
            return needToQuoteValue(name);
        }

        @Override
        public boolean needToQuoteValue(String value) {
            return !value.matches("[A-Za-z][\\w./-]*") || isReservedKeyword(value);
        }
    }

    private Manifests() {}

    public static ObjectNode of(String apiVersion, String kind, String name) {
        ObjectNode manifest = JsonNodeFactory.instance
                .objectNode()
                .put("apiVersion", apiVersion)
                .put("kind", kind);
        manifest.putObject("metadata").put("name", name);
        return manifest;
    }

    static String json(List<ObjectNode> manifests) {
        ObjectNode list =
                JsonNodeFactory.instance.objectNode().put("apiVersion", "v1").put("kind", "List");
        list.putArray("items").addAll(manifests);
        return list + "\n";
    }

    public static String yaml(List<ObjectNode> manifests) {
        YAMLMapper yaml = new YAMLMapper(com.fasterxml.jackson.dataformat.yaml.YAMLFactory.builder()
                .stringQuotingChecker(new Quoting())
                .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
                .enable(YAMLGenerator.Feature.INDENT_ARRAYS_WITH_INDICATOR)
                .disable(YAMLGenerator.Feature.SPLIT_LINES)
                .build());
        return manifests.stream()
                .map(manifest -> Uncheck.get(() -> yaml.writeValueAsString(manifest)))
                .collect(Collectors.joining());
    }
}
