package dev.millrace.operator.console;

import dev.millrace.access.Reviews;
import dev.millrace.access.Right;
import dev.millrace.access.Servers;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Whoever has made a request. */
record Viewer(String name, Predicate<Right> rights) {
    static Viewer of(Reviews reviews, @Nullable String authorization) {
        String token = Reviews.bearer(authorization)
                .orElseThrow(() -> new Refusal(401, "Sign in with a Kubernetes token of at most 16 KiB."));
        var user = reviews.user(token)
                .orElseThrow(() -> new Refusal(
                        401,
                        "The console does not accept this token. It needs one for the audience " + Servers.CONSOLE
                                + " that has not expired."));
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
