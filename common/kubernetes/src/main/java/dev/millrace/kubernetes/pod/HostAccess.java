package dev.millrace.kubernetes.pod;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The ways in which a pod reaches past its containers to the node, after the baseline Pod Security Standard. The chart's
 * admission policy has the same rules for the pods that drivers make.
 */
public enum HostAccess {
    Privileged("allowPrivileged"),
    HostPath("allowHostPath"),
    HostNetwork("allowHostNetwork");

    /** Those that a container has unless it drops them. */
    private static final Set<String> USUAL_CAPABILITIES = Set.of(
            "AUDIT_WRITE",
            "CHOWN",
            "DAC_OVERRIDE",
            "FOWNER",
            "FSETID",
            "KILL",
            "MKNOD",
            "NET_BIND_SERVICE",
            "SETFCAP",
            "SETGID",
            "SETPCAP",
            "SETUID",
            "SYS_CHROOT");

    private static final Set<String> CONFINED_SELINUX_TYPES =
            Set.of("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t");

    /** Under {@code security} in the chart's values. */
    final String chartValue;

    HostAccess(String chartValue) {
        this.chartValue = chartValue;
    }

    /** The fields of the pod that ask for it. */
    Stream<String> in(JsonNode pod) {
        JsonNode spec = pod.path("spec");
        var containers = Stream.of("containers", "initContainers")
                .flatMap(list -> spec.path(list).valueStream());
        return switch (this) {
            case Privileged ->
                all(
                        switchedOn(spec, "hostPID", "hostIPC"),
                        Stream.concat(Stream.of(spec), containers)
                                .flatMap(part -> privileges(part.path("securityContext"))),
                        pod.at("/metadata/annotations")
                                .propertyStream()
                                .filter(annotation -> annotation
                                                .getKey()
                                                .startsWith("container.apparmor.security.beta.kubernetes.io/")
                                        && annotation.getValue().asText().equals("unconfined"))
                                .map(annotation -> "the AppArmor profile unconfined"));
            case HostPath ->
                spec.path("volumes")
                        .valueStream()
                        .filter(volume -> volume.hasNonNull("hostPath"))
                        .map(volume ->
                                "the hostPath volume " + volume.path("name").asText());
            case HostNetwork ->
                all(
                        switchedOn(spec, "hostNetwork"),
                        containers
                                .flatMap(container -> container.path("ports").valueStream())
                                .flatMap(port -> switchedOn(port, "hostPort")));
        };
    }

    private static Stream<String> privileges(JsonNode context) {
        JsonNode seLinux = context.path("seLinuxOptions");
        return all(
                switchedOn(context, "privileged"),
                switchedOn(context.path("windowsOptions"), "hostProcess"),
                context.at("/capabilities/add")
                        .valueStream()
                        .map(JsonNode::asText)
                        .filter(capability -> !USUAL_CAPABILITIES.contains(capability))
                        .map("the capability "::concat),
                Stream.of(context.path("procMount").asText())
                        .filter("Unmasked"::equals)
                        .map("procMount "::concat),
                Stream.of("seccompProfile", "appArmorProfile")
                        .filter(profile ->
                                context.path(profile).path("type").asText().equals("Unconfined"))
                        .map("an Unconfined "::concat),
                switchedOn(seLinux, "user", "role").map("an SELinux "::concat),
                Stream.of(seLinux.path("type").asText(""))
                        .filter(type -> !CONFINED_SELINUX_TYPES.contains(type))
                        .map("the SELinux type "::concat));
    }

    /** By their text, since Jackson would also take "true" or 1 for true. */
    private static Stream<String> switchedOn(JsonNode object, String... fields) {
        return Stream.of(fields)
                .filter(field ->
                        !Set.of("", "false", "0").contains(object.path(field).asText("")));
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    private static Stream<String> all(Stream<String>... parts) {
        return Stream.of(parts).flatMap(Function.identity());
    }
}
