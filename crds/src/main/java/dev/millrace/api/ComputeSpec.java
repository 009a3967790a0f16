package dev.millrace.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pods that run a pipeline. */
public record ComputeSpec(
        @JsonPropertyDescription("The runner image. If empty, the operator's default.")
        @Pattern("^\\S*$")
        @Size(max = 1024)
        @Nullable
        String image,

        @JsonPropertyDescription(
                "Jars for the driver and executors, such as connectors: each a path in the driver's pod, or a URI. All but an https URI may be a glob.")
        @Size(max = 100)
        List<String> jars,

        @JsonPropertyDescription("The size of the driver pod.")
        Driver driver,

        @JsonPropertyDescription("Executor pods. Without them the driver works alone.") @Nullable
        Executors executors,

        @JsonPropertyDescription("In development, how long an unused driver is kept.")
        @Default("2h")
        @Pattern(Api.DURATION)
        String idleTimeout,

        @JsonPropertyDescription(
                "How long a driver may take to start before the attempt fails. Time in the queue does not count.")
        @Default("10m")
        @Pattern(Api.DURATION)
        String startTimeout,

        @JsonPropertyDescription("Serves Spark's web UI on port 4040 of the driver, for kubectl port-forward.")
        boolean sparkUI,

        @JsonPropertyDescription(
                "A pod template (metadata and spec) for all of the pipeline's pods. The main container is named spark. Fields that the operator depends on win.")
        @Nullable
        ObjectNode podTemplate) {

    public ComputeSpec {
        jars = Api.listOrEmpty(jars);
        driver = requireNonNullElse(driver, new Driver(Driver.CPU, Driver.MEMORY));
        idleTimeout = requireNonNullElse(idleTimeout, "2h");
        startTimeout = requireNonNullElse(startTimeout, "10m");
    }

    static ComputeSpec defaults() {
        return new ComputeSpec(null, List.of(), new Driver(Driver.CPU, Driver.MEMORY), null, "2h", "10m", false, null);
    }

    public record Driver(
            @JsonPropertyDescription("The CPU request, such as 2 or 500m.")
            @SchemaFrom(type = IntOrString.class)
            @Default("\"1\"")
            @Pattern(Api.CPU)
            String cpu,

            @JsonPropertyDescription("The memory request and limit of the whole container, such as 4Gi.")
            @Default(Driver.MEMORY)
            @Pattern(Api.MEMORY)
            String memory) {
        private static final String CPU = "1";
        private static final String MEMORY = "2Gi";

        public Driver {
            cpu = requireNonNullElse(cpu, CPU);
            memory = requireNonNullElse(memory, MEMORY);
        }
    }

    @ValidationRule(value = "!has(self.max) || self.min <= self.max", message = "min must not exceed max")
    public record Executors(
            @JsonPropertyDescription("The fewest executors.") @Default("1") @Min(0) @Max(10_000)
            Integer min,

            @JsonPropertyDescription("The most executors. The default is min, or 1 if min is 0.") @Min(1) @Max(10_000)
            Integer max,

            @JsonPropertyDescription("The CPU request of each, such as 2 or 500m.")
            @SchemaFrom(type = IntOrString.class)
            @Default("\"1\"")
            @Pattern(Api.CPU)
            String cpu,

            @JsonPropertyDescription("The memory request and limit of each container, heap and overhead together.")
            @Default("2Gi")
            @Pattern(Api.MEMORY)
            String memory,

            @JsonPropertyDescription("A pod template for executors alone, laid over compute.podTemplate.") @Nullable
            ObjectNode podTemplate) {

        public Executors {
            min = requireNonNullElse(min, 1);
            max = requireNonNullElse(max, Math.max(min, 1));
            cpu = requireNonNullElse(cpu, "1");
            memory = requireNonNullElse(memory, "2Gi");
        }
    }
}
