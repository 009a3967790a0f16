package dev.millrace.connector.push;

import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Chooses the requests of one batch. A repeat has the key and the digest of an earlier request. Where either of the two has no
 * digest, the key alone decides.
 */
final class DuplicateRequests {
    private final InboxLog log;
    private final Set<UUID> taken = new HashSet<>();

    /** The first halves of the keys of waiting requests without a digest, as long as no request has had them. */
    private final Set<Long> unused;

    DuplicateRequests(InboxLog log, Stream<Inbox.Stored> waiting) {
        this.log = log;
        this.unused = waiting.filter(request -> request.digest() == null)
                .map(request -> request.key().getMostSignificantBits())
                .collect(Collectors.toCollection(HashSet::new));
        if (!unused.isEmpty()) {
            log.seen().forEach(id -> unused.remove(id.getMostSignificantBits()));
        }
    }

    /** Whether the request is no repeat. It then counts as an earlier one. */
    boolean takes(Inbox.Stored request) {
        boolean isFirstUse = unused.remove(request.key().getMostSignificantBits());
        boolean isNew = request.digest() == null ? isFirstUse : !has(request.key()) && !has(request.id());
        return isNew && taken.add(request.id());
    }

    /** The ids of the requests that it has taken. The set grows as it takes more. */
    Set<UUID> taken() {
        return taken;
    }

    private boolean has(UUID id) {
        return taken.contains(id) || log.hasSeen(id);
    }
}
