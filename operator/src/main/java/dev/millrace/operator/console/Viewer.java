package dev.millrace.operator.console;

import dev.millrace.access.Reviews;
import dev.millrace.access.Right;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Whoever has made a request.
 *
 * @param name null without authentication
 */
record Viewer(@Nullable String name, Predicate<Right> rights) {
    static final Viewer UNRESTRICTED = new Viewer(null, right -> true);

    static Viewer of(Reviews reviews, @Nullable String authorization) {
        String token = Reviews.bearer(authorization)
                .orElseThrow(() -> new Refusal(401, "Sign in with a Kubernetes token of at most 16 KiB."));
        var user = reviews.user(token)
                .orElseThrow(() ->
                        new Refusal(401, "Kubernetes does not accept this token. If it has expired, make another."));
        return new Viewer(user.getUsername(), right -> reviews.has(user, right));
    }

    boolean has(Right right) {
        return rights.test(right);
    }

    /** Asked before anything is looked up, so that a refusal does not tell what exists. */
    void require(Right right) {
        if (!has(right)) {
            throw new Refusal(403, right.denial());
        }
    }
}
