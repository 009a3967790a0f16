package dev.millrace.operator.console;

import dev.millrace.http.HttpException;
import dev.millrace.http.Request;
import dev.millrace.kubernetes.access.AccessReviews;
import dev.millrace.kubernetes.access.Permission;
import dev.millrace.kubernetes.access.ServerNames;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Whoever has made a request. */
record Viewer(String name, Predicate<Permission> permissions) {
    static Viewer of(AccessReviews reviews, Request request) {
        String token = request.bearerToken()
                .orElseThrow(() -> new HttpException(401, "Sign in with a Kubernetes token of at most 16 KiB."));
        var user = fromApiServer(() -> reviews.user(token))
                .orElseThrow(() -> new HttpException(
                        401,
                        "The console does not accept this token. It needs one for the audience " + ServerNames.CONSOLE
                                + " that has not expired."));
        return new Viewer(user.getUsername(), permission -> fromApiServer(() -> reviews.has(user, permission)));
    }

    static <T> T fromApiServer(Supplier<T> call) {
        try {
            return call.get();
        } catch (KubernetesClientException e) {
            throw new HttpException(502, "The operator could not find the answer. Its log says why.", e);
        }
    }

    boolean has(Permission permission) {
        return permissions.test(permission);
    }

    /** Asked before anything is looked up, so that a refusal does not tell what exists. */
    void require(Permission permission) {
        if (!has(permission)) {
            throw new HttpException(403, permission.denial());
        }
    }
}
