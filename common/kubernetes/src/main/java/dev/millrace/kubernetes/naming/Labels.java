package dev.millrace.kubernetes.naming;

import dev.millrace.api.Api;
import dev.millrace.api.Pipeline;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;

/** Labels and annotations. None of a Pipeline's own are copied: Argo CD would take its children for strays to prune. */
public final class Labels {
    /** As a label it may be shortened; the annotation of the same key has the whole name. */
    public static final String PIPELINE = Api.GROUP + "/pipeline";

    public static final String ROLE = Api.GROUP + "/role";
    public static final String DRIVER = Api.GROUP + "/driver";
    public static final String ENDPOINT = Api.GROUP + "/endpoint";
    public static final String CAUSE = Api.GROUP + "/cause";
    public static final String COMPUTE = Api.GROUP + "/compute";

    public static final String MANAGED_BY = "app.kubernetes.io/managed-by";
    public static final String MILLRACE = "millrace";

    private Labels() {}

    /** Metadata for an object that belongs to the Pipeline. */
    public static ObjectMetaBuilder within(Pipeline pipeline) {
        return new ObjectMetaBuilder()
                .withNamespace(pipeline.getMetadata().getNamespace())
                .addToLabels(MANAGED_BY, MILLRACE)
                .addToLabels(PIPELINE, Names.labelValue(Names.of(pipeline)))
                .addToAnnotations(PIPELINE, Names.of(pipeline));
    }

    public static OwnerReference owner(HasMetadata owner) {
        return new OwnerReferenceBuilder()
                .withApiVersion(owner.getApiVersion())
                .withKind(owner.getKind())
                .withName(Names.of(owner))
                .withUid(owner.getMetadata().getUid())
                .withController(true)
                .build();
    }

    public static boolean isOwnedBy(HasMetadata child, HasMetadata owner) {
        return child.hasOwnerReferenceFor(owner.getMetadata().getUid());
    }

    /** Whether the operator or the millrace command made it. */
    public static boolean isManaged(HasMetadata resource) {
        return label(resource, MANAGED_BY).equals(MILLRACE);
    }

    /** Empty if there is none. */
    public static String label(HasMetadata resource, String key) {
        return resource.getMetadata().getLabels().getOrDefault(key, "");
    }

    /** Empty if there is none. */
    public static String annotation(HasMetadata resource, String key) {
        return resource.getMetadata().getAnnotations().getOrDefault(key, "");
    }
}
