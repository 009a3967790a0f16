package dev.millrace.runner.policy;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.api.PipelineSpec;
import dev.millrace.pod.PipelinePod;
import dev.millrace.protocol.Json;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Who reads, as Kubernetes names users and groups. */
public record Identity(String user, List<String> groups) {
    /** The setting by which a session knows it. */
    public static final String SETTING = "millrace.identity";

    public Identity {
        groups = groups.stream().distinct().sorted().toList();
    }

    /** A pipeline acts as the service account of its driver, on a laptop too. */
    public static Identity of(String namespace, PipelineSpec spec) {
        return new Identity(
                "system:serviceaccount:%s:%s".formatted(namespace, PipelinePod.driverAccount(spec)),
                List.of("system:authenticated", "system:serviceaccounts", "system:serviceaccounts:" + namespace));
    }

    /** Nobody, in a session that has not been told. */
    public static Identity of(SparkSession spark) {
        try {
            return Json.MAPPER.readValue(spark.conf().get(SETTING, new Identity("", List.of()).json()), Identity.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String json() {
        return Json.MAPPER.valueToTree(this).toString();
    }
}
