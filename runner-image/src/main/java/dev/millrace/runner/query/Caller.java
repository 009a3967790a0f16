package dev.millrace.runner.query;

import dev.millrace.engine.policy.Identity;
import dev.millrace.kubernetes.access.AccessReviews;
import dev.millrace.kubernetes.access.Permission;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Whoever has sent a query.
 *
 * @param mayRead whether RBAC gives them the tables of a pipeline, named as namespace/name
 */
public record Caller(Identity identity, Predicate<String> mayRead) {
    /** Empty if Kubernetes does not accept the token. */
    public static Optional<Caller> of(AccessReviews reviews, String token) {
        return reviews.user(token)
                .map(user -> new Caller(new Identity(user.getUsername(), user.getGroups()), pipeline -> {
                    String[] id = pipeline.split("/", 2);
                    return id.length == 2
                            && !id[0].isEmpty()
                            && !id[1].isEmpty()
                            && reviews.has(user, Permission.get(Permission.TABLES, id[0], id[1]));
                }));
    }
}
