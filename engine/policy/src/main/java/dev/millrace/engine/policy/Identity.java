package dev.millrace.engine.policy;

import dev.millrace.api.PipelineSpec;
import dev.millrace.kubernetes.pod.PipelinePod;
import dev.millrace.protocol.Json;
import java.util.List;
import org.apache.commons.io.function.Uncheck;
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
        String json = spark.conf().get(SETTING, new Identity("", List.of()).json());
        return Uncheck.get(() -> Json.MAPPER.readValue(json, Identity.class));
    }

    public String json() {
        return Json.MAPPER.valueToTree(this).toString();
    }
}
