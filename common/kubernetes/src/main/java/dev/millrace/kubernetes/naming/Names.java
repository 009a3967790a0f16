package dev.millrace.kubernetes.naming;

import dev.millrace.api.Flow;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * The names of what the operator makes. Each follows from its parent alone, so that a restarted operator finds it
 * again, and each is a DNS label, whatever the length of the parent's name and whether or not it has dots.
 */
public final class Names {
    private static final int MAX = 63;

    private Names() {}

    public static String of(HasMetadata resource) {
        return resource.getMetadata().getName();
    }

    public static String update(Pipeline pipeline, long number) {
        return label(of(pipeline), "-" + number);
    }

    /** The prefix comes first because a Service's name must start with a letter. */
    public static String endpoint(Flow flow) {
        return label("push-" + of(flow), "");
    }

    public static String driver(PipelineUpdate update, int attempt) {
        return child(update, "", "-" + attempt);
    }

    /** The parent's UID goes into the name, so that a namesake made later does not inherit the child. */
    public static String child(HasMetadata parent, String variant, String suffix) {
        return label(
                of(parent),
                "-" + Hashes.of(parent.getMetadata().getUid() + variant).substring(0, 6) + suffix);
    }

    /** The name itself where a label can hold it. */
    public static String labelValue(String name) {
        return name.length() <= MAX ? name : label(name, "");
    }

    public static String label(String name, String suffix) {
        if (name.length() + suffix.length() <= MAX && !name.contains(".")) {
            return name + suffix;
        }
        String tail = "-" + Hashes.of(name).substring(0, 8) + suffix;
        return name.replace('.', '-').substring(0, Math.min(name.length(), MAX - tail.length())) + tail;
    }
}
