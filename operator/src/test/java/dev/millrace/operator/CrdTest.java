package dev.millrace.operator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.api.Expectation;
import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The chart's CRDs come from the Java types. {@code -Dcrds.write} makes this test write them anew. */
class CrdTest {
    private static final Path CHART = Path.of("../charts/millrace/crds");
    private static final KubernetesSerialization YAML = new KubernetesSerialization();

    @TempDir
    Path folder;

    static Stream<Class<? extends HasMetadata>> kinds() {
        return Stream.of(Pipeline.class, Flow.class, Expectation.class, PipelineUpdate.class);
    }

    static Path file(Class<? extends HasMetadata> kind) {
        return CHART.resolve(HasMetadata.getPlural(kind) + ".yaml");
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void matchesTheJavaType(Class<? extends HasMetadata> kind) throws IOException {
        String generated = "# Generated from " + kind.getName()
                + " by `mvn test -pl operator -am -Dtest=CrdTest -Dcrds.write`.\n" + YAML.asYaml(generate(kind));
        if (Boolean.getBoolean("crds.write")) {
            Files.writeString(file(kind), generated);
        }
        assertThat(Files.readString(file(kind)))
                .as("the command in the file's first line brings it up to date")
                .isEqualTo(generated);
    }

    /** Plain kubectl apply keeps a copy in an annotation, which holds 256 KiB. */
    @ParameterizedTest
    @MethodSource("kinds")
    void isSmallEnoughForPlainApply(Class<? extends HasMetadata> kind) throws IOException {
        assertThat(generate(kind).toString().getBytes(UTF_8).length).isLessThan(128 << 10);
    }

    @ParameterizedTest
    @MethodSource("kinds")
    void describesEveryField(Class<? extends HasMetadata> kind) throws IOException {
        var undescribed = new ArrayList<String>();
        findUndescribed(
                generate(kind).at("/spec/versions/0/schema/openAPIV3Schema"), kind.getSimpleName(), undescribed);
        assertThat(undescribed).isEmpty();
    }

    private static void findUndescribed(JsonNode schema, String path, List<String> found) {
        for (var field : schema.path("properties").properties()) {
            String name = path + "." + field.getKey();
            if (field.getValue().path("description").asText().isBlank()) {
                found.add(name);
            }
            findUndescribed(field.getValue(), name, found);
            findUndescribed(field.getValue().path("items"), name, found);
        }
    }

    /** The generator sorts columns by their path, repeats the rules of a record's field, and fills in the default status. */
    private ObjectNode generate(Class<? extends HasMetadata> kind) throws IOException {
        new CRDGenerator()
                .customResourceClasses(List.of(kind))
                .inOutputDir(folder.toFile())
                .generate();
        var crd = YAML.unmarshal(
                Files.readString(folder.resolve(HasMetadata.getFullResourceName(kind) + "-v1.yml")), ObjectNode.class);
        var version = crd.withObject("/spec/versions/0");
        var declared = Arrays.stream(kind.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        rewrite(
                version.withArrayProperty("additionalPrinterColumns"),
                columns -> columns.sorted(Comparator.comparing(
                        column -> declared.indexOf(column.get("name").asText()))));
        // The API server drops a zero, and server-side apply would take the difference for a conflict.
        version.findParents("priority").stream()
                .filter(column -> column.get("priority").asInt() == 0)
                .forEach(column -> ((ObjectNode) column).remove("priority"));
        version.findValues("x-kubernetes-validations").forEach(rules -> rewrite((ArrayNode) rules, Stream::distinct));
        version.withObject("/schema/openAPIV3Schema/properties/status/default").retain("observedGeneration");
        return crd;
    }

    private static void rewrite(ArrayNode list, UnaryOperator<Stream<JsonNode>> change) {
        var items = change.apply(list.valueStream()).toList();
        list.removeAll().addAll(items);
    }
}
