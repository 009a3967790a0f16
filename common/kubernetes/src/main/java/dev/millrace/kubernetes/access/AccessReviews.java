package dev.millrace.kubernetes.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;

/** Asks Kubernetes whose a token is and what they may see. The token is used for nothing else, and is not kept. */
public final class AccessReviews {

    private static final Duration LIFETIME = Duration.ofSeconds(10);

    private record Key(UserInfo user, Permission permission) {}

    private final KubernetesClient client;
    private final String audience;
    private final boolean acceptsApiTokens;
    private final ExpiringCache<String, Optional<UserInfo>> users;
    private final ExpiringCache<Key, Boolean> decisions;

    /**
     * A token that is made for the audience is worthless to the API server, so a server that takes no other never holds
     * its callers' rights in the cluster.
     */
    public AccessReviews(KubernetesClient client, String audience, boolean acceptsApiTokens, InstantSource clock) {
        this.acceptsApiTokens = acceptsApiTokens;
        this.audience = audience;
        this.client = client;
        users = new ExpiringCache<>(1_000, LIFETIME, clock);
        decisions = new ExpiringCache<>(10_000, LIFETIME, clock);
    }

    /** Empty if Kubernetes does not accept the token. */
    public Optional<UserInfo> user(String token) {
        return users.get(
                digest(token),
                () -> identify(token, List.of(audience))
                        .or(() -> acceptsApiTokens ? identify(token, List.of()) : Optional.empty()));
    }

    public boolean has(UserInfo user, Permission permission) {
        return decisions.get(new Key(user, permission), () -> allows(user, permission));
    }

    private Optional<UserInfo> identify(String token, List<String> audiences) {
        var review = new TokenReviewBuilder()
                .withNewSpec()
                .withToken(token)
                .withAudiences(audiences)
                .endSpec()
                .build();
        var status = client.tokenReviews().create(review).getStatus();
        return Boolean.TRUE.equals(status.getAuthenticated())
                        && status.getAudiences().containsAll(audiences)
                ? Optional.of(status.getUser())
                : Optional.empty();
    }

    private boolean allows(UserInfo user, Permission permission) {
        var review = new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser(user.getUsername())
                .withUid(user.getUid())
                .withGroups(user.getGroups())
                .withExtra(user.getExtra())
                .withResourceAttributes(permission.attributes())
                .endSpec()
                .build();
        return Boolean.TRUE.equals(client.authorization()
                .v1()
                .subjectAccessReview()
                .create(review)
                .getStatus()
                .getAllowed());
    }

    private static String digest(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
