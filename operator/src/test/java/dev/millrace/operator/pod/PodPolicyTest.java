package dev.millrace.operator.pod;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.kubernetes.pod.HostAccess;
import dev.millrace.kubernetes.pod.PodPolicy;
import dev.millrace.operator.Manifests;
import dev.millrace.operator.settings.Settings;
import dev.millrace.report.Problem;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PodPolicyTest {
    private static final List<String> TEMPLATES =
            List.of("compute: {podTemplate: {%s}}", "compute: {executors: {podTemplate: {%s}}}");

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            Privileged  | privileged      | spec: {containers: [{name: spark, securityContext: {privileged: true}}]}
            Privileged  | privileged      | spec: {initContainers: [{name: a, securityContext: {privileged: 'true'}}]}
            Privileged  | SYS_ADMIN       | spec: {containers: [{name: a, securityContext: {capabilities: {add: [CHOWN, SYS_ADMIN]}}}]}
            Privileged  | hostPID         | spec: {hostPID: 1}
            Privileged  | hostIPC         | spec: {hostIPC: true}
            Privileged  | seccompProfile  | spec: {securityContext: {seccompProfile: {type: Unconfined}}}
            Privileged  | appArmorProfile | spec: {securityContext: {appArmorProfile: {type: Unconfined}}}
            Privileged  | AppArmor        | metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/spark: unconfined}}
            Privileged  | spc_t           | spec: {securityContext: {seLinuxOptions: {type: spc_t}}}
            Privileged  | procMount       | spec: {containers: [{name: spark, securityContext: {procMount: Unmasked}}]}
            HostPath    | volume v        | spec: {volumes: [{name: v, hostPath: {path: /data}}]}
            HostPath    | volume v        | spec: {restartPolicy: {}, volumes: [{name: v, hostPath: {path: /data}}]}
            HostNetwork | hostNetwork     | spec: {hostNetwork: true}
            HostNetwork | hostPort        | spec: {containers: [{name: spark, ports: [{containerPort: 1, hostPort: 8080}]}]}
            """)
    void refusesTheNodeUnlessTheChartAllowsThatKindOfAccess(HostAccess access, String named, String template) {
        var others = new PodPolicy("millrace", EnumSet.complementOf(EnumSet.of(access)), Set.of());
        var allowing = new PodPolicy("millrace", Set.of(access), Set.of());

        for (String place : TEMPLATES) {
            assertThat(refusal(others, "sales", place.formatted(template))).contains(named, "security.allow" + access);
            assertThat(refusal(allowing, "sales", place.formatted(template))).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "serviceAccountName: millrace-query",
                "compute: {podTemplate: {spec: {serviceAccountName: millrace-query}}}",
                "compute: {podTemplate: {spec: {serviceAccount: millrace-query}}}",
                "compute: {executors: {podTemplate: {spec: {serviceAccountName: millrace-query}}}}",
                "compute: {podTemplate: {metadata: {labels: {app.kubernetes.io/name: millrace-query}}}}",
                "volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t, audience: millrace-query}}]}}]",
                "volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t, audience: millrace-console}}]}}]"
            })
    void refusesWhatIsAServersWhateverTheChartAllows(String fields) {
        var policy = new PodPolicy("millrace", EnumSet.allOf(HostAccess.class), Set.of());

        assertThat(refusal(policy, "sales", fields)).contains("reserved for one of Millrace's servers");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "serviceAccountName: millrace",
                "compute: {podTemplate: {metadata: {labels: {app.kubernetes.io/name: millrace}}}}",
                "compute: {podTemplate: {spec: {hostNetwork: false, nodeSelector: {privileged: 'true'}}}}",
                "compute: {podTemplate: {spec: {initContainers: [{name: a, securityContext: {privileged: false, capabilities: {add: [CHOWN]}}}]}}}",
                "volumes: [{name: t, projected: {sources: [{serviceAccountToken: {path: t, audience: sts.amazonaws.com}}]}}]"
            })
    void letsOrdinaryPodsPass(String fields) {
        assertThat(refusal(PodPolicy.DEFAULT, "sales", fields)).isEmpty();
    }

    @Test
    void refusesTheOperatorsAndKubernetesNamespacesUnlessTheChartListsThem() {
        var policy = Settings.from(Map.of(
                        "MILLRACE_NAMESPACE", "ops",
                        "MILLRACE_RUNNER_IMAGE", "runner:1",
                        "MILLRACE_ALLOWED_HOST_ACCESS", "HostPath,",
                        "MILLRACE_ALLOWED_NAMESPACES", "ops"))
                .podPolicy();

        assertThat(refusal(PodPolicy.DEFAULT, "millrace", "")).contains("the operator's own");
        assertThat(refusal(policy, "kube-system", "")).contains("Kubernetes' own");
        assertThat(refusal(policy, "ops", "volumes: [{name: v, hostPath: {path: /data}}]"))
                .isEmpty();
        assertThat(refusal(policy, "ops", "serviceAccountName: millrace")).contains("reserved");
    }

    private static String refusal(PodPolicy policy, String namespace, String fields) {
        return policy.refusal(namespace, Manifests.pipeline("shop", fields).getSpec())
                .map(Problem::toString)
                .orElse("");
    }
}
