package dev.millrace.operator.pod;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.Pipeline;
import dev.millrace.kubernetes.naming.Labels;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The token that a Pipeline's drivers ask of callers. It is derived from one key in the operator's namespace, so the
 * operator can derive it again after a restart without the right to read Secrets anywhere else.
 */
public final class DriverTokens {
    static final String SECRET_KEY = "token";
    private static final String KEY_SECRET = "millrace-token-key";
    private static final String ALGORITHM = "HmacSHA256";

    private final KubernetesClient client;
    private final String namespace;
    private byte @Nullable [] key;

    public DriverTokens(KubernetesClient client, String namespace) {
        this.client = client;
        this.namespace = namespace;
    }

    public String of(Pipeline pipeline) {
        try {
            var mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key(), ALGORITHM));
            return HexFormat.of()
                    .formatHex(mac.doFinal(pipeline.getMetadata().getUid().getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Makes sure that the Pipeline's namespace has the token in a Secret, and gives that Secret's name. */
    public String publish(Pipeline pipeline) {
        String token = of(pipeline);
        String name = Names.child(pipeline, token, "-token");
        var metadata = Labels.within(pipeline).withName(name).withOwnerReferences(Labels.owner(pipeline));
        Cluster.createIfAbsent(client.resource(secret(metadata, token.getBytes(UTF_8))));
        return name;
    }

    private synchronized byte[] key() {
        if (key == null) {
            byte[] fresh = new byte[32];
            new SecureRandom().nextBytes(fresh);
            var stored = Cluster.createOrGet(
                    client,
                    secret(new ObjectMetaBuilder().withNamespace(namespace).withName(KEY_SECRET), fresh));
            key = Base64.getDecoder().decode(stored.getData().get(SECRET_KEY));
        }
        return key;
    }

    private static Secret secret(ObjectMetaBuilder metadata, byte[] value) {
        return new SecretBuilder()
                .withMetadata(metadata.build())
                .withImmutable(true)
                .addToData(SECRET_KEY, Base64.getEncoder().encodeToString(value))
                .build();
    }
}
