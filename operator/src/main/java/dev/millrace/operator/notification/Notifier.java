package dev.millrace.operator.notification;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.api.NotificationSpec;
import dev.millrace.api.Pipeline;
import dev.millrace.api.PipelineUpdate;
import dev.millrace.api.PipelineUpdateStatus;
import dev.millrace.api.PipelineUpdateStatus.PendingNotification;
import dev.millrace.kubernetes.naming.Names;
import dev.millrace.operator.cluster.Cluster;
import dev.millrace.operator.reconciliation.Reconciliation;
import dev.millrace.operator.settings.Settings;
import dev.millrace.protocol.Json;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Tells a Pipeline's receivers how its updates go. A notification is saved in the same write as the change that it tells
 * of, and stays in the update's status until its delivery has ended. So the next operator sends what this one could not.
 */
public final class Notifier implements AutoCloseable {
    /** Any before these are in a receiver's queue already, and are lost only if the operator restarts too. */
    private static final int MAX_PENDING = 10;

    private record Receiver(String namespace, NotificationSpec.Type type, String secret) {
        static String name(NotificationSpec spec) {
            return spec.type() + "/" + spec.secretRef().name();
        }

        static Receiver named(String namespace, String name) {
            String[] parts = name.split("/", 2);
            return new Receiver(namespace, NotificationSpec.Type.valueOf(parts[0]), parts[parts.length - 1]);
        }
    }

    private record Addressed(String body, String receiver) {}

    /** The pending deliveries that this operator has taken on, and whether each has ended. */
    private final Map<ResourceID, Map<Addressed, AtomicBoolean>> taken = new ConcurrentHashMap<>();

    private final Cluster cluster;
    private final Settings settings;
    private final NoticeRules rules;
    private final Outbox outbox;
    private final Webhooks webhooks;
    private final Mail mail;

    public Notifier(Cluster cluster, Settings settings) {
        this.cluster = cluster;
        this.settings = settings;
        var own = settings.notifications();
        var allowed = new AllowedHosts(own.allowedHosts());
        rules = new NoticeRules(own.quiet());
        outbox = new Outbox(own.retryWaits());
        webhooks = new Webhooks(allowed, own.timeout());
        mail = new Mail(allowed, own.timeout());
    }

    /** Saves the next status of an open update, with the notifications that its change calls for. */
    public PipelineUpdate saveAndNotify(
            Pipeline pipeline, PipelineUpdate update, PipelineUpdateStatus status, Instant now) {
        var pending = Stream.concat(status.pendingNotifications.stream(), calledFor(pipeline, update, status, now))
                .toList();
        status.pendingNotifications = pending.subList(Math.max(0, pending.size() - MAX_PENDING), pending.size());
        try {
            var saved = cluster.writeStatus(update, status);
            start(pipeline, pending);
            return saved;
        } catch (KubernetesClientException e) {
            // The change will be made again, and must not pass for one that has been told.
            if (!pending.equals(update.getStatus().pendingNotifications)) {
                rules.forget(ResourceID.fromResource(pipeline));
            }
            throw e;
        }
    }

    /** Starts the deliveries that an earlier operator left, and takes those that have ended out of the status. */
    public void followUp(Reconciliation reconciliation) {
        var known = taken.getOrDefault(reconciliation.id(), Map.of());
        var listed = new HashSet<Addressed>();
        for (var update : reconciliation.queue().all()) {
            var pending = update.getStatus().pendingNotifications;
            pending.forEach(one ->
                    one.receivers().forEach(receiver -> listed.add(new Addressed(one.body(), receiver))));
            start(reconciliation.pipeline(), pending);
            var left = pending.stream()
                    .map(one -> withoutEnded(one, known))
                    .filter(one -> !one.receivers().isEmpty())
                    .toList();
            if (!left.equals(pending)) {
                var status = Cluster.copy(update.getStatus());
                status.pendingNotifications = left;
                reconciliation.queue().put(cluster.writeStatus(update, status));
            }
        }
        taken.computeIfPresent(reconciliation.id(), (id, deliveries) -> {
            deliveries.keySet().retainAll(listed);
            return deliveries.isEmpty() ? null : deliveries;
        });
    }

    public void forget(ResourceID pipeline) {
        rules.forget(pipeline);
        taken.remove(pipeline);
    }

    private Stream<PendingNotification> calledFor(
            Pipeline pipeline, PipelineUpdate update, PipelineUpdateStatus status, Instant now) {
        var subscriptions = pipeline.getSpec().notifications();
        if (subscriptions.isEmpty()) {
            return Stream.empty();
        }
        var changed = new PipelineUpdate();
        changed.setMetadata(update.getMetadata());
        changed.setSpec(update.getSpec());
        changed.setStatus(status);
        return rules.of(pipeline, update.getStatus(), changed, now).stream()
                .map(notice -> new PendingNotification(
                        Json.MAPPER.valueToTree(notice).toString(),
                        subscriptions.stream()
                                .filter(spec -> spec.events().contains(notice.event()))
                                .map(Receiver::name)
                                .distinct()
                                .toList()))
                .filter(one -> !one.receivers().isEmpty());
    }

    private static PendingNotification withoutEnded(PendingNotification one, Map<Addressed, AtomicBoolean> deliveries) {
        return new PendingNotification(
                one.body(),
                one.receivers().stream()
                        .filter(receiver -> !deliveries
                                .getOrDefault(new Addressed(one.body(), receiver), new AtomicBoolean())
                                .get())
                        .toList());
    }

    /** Waits for nothing. Only a Pipeline's own reconciliation comes here, so its entry needs no lock. */
    private void start(Pipeline pipeline, List<PendingNotification> pending) {
        var id = ResourceID.fromResource(pipeline);
        for (var one : pending) {
            for (String receiver : one.receivers()) {
                var addressed = new Addressed(one.body(), receiver);
                var ended = new AtomicBoolean();
                if (taken.computeIfAbsent(id, key -> new HashMap<>()).putIfAbsent(addressed, ended) == null) {
                    enqueue(nameOnly(pipeline), addressed, () -> {
                        ended.set(true);
                        cluster.wake(id);
                    });
                }
            }
        }
    }

    private void enqueue(Pipeline pipeline, Addressed addressed, Runnable onEnd) {
        try {
            var notice = Json.MAPPER.readValue(addressed.body(), Notice.class);
            var receiver = Receiver.named(pipeline.getMetadata().getNamespace(), addressed.receiver());
            if (!outbox.add(receiver, Names.of(pipeline), delivery(pipeline, receiver, notice, onEnd))) {
                onEnd.run();
            }
        } catch (JsonProcessingException | IllegalArgumentException e) {
            cluster.events()
                    .warning(
                            pipeline, "NotificationFailed", "A pending notification has been altered, and is dropped.");
            onEnd.run();
        }
    }

    /** A queue must not keep each past version of a large spec in memory. */
    private static Pipeline nameOnly(Pipeline pipeline) {
        var metadata = pipeline.getMetadata();
        var named = new Pipeline();
        named.setMetadata(new ObjectMetaBuilder()
                .withNamespace(metadata.getNamespace())
                .withName(metadata.getName())
                .withUid(metadata.getUid())
                .build());
        return named;
    }

    private Outbox.Delivery delivery(Pipeline pipeline, Receiver receiver, Notice notice, Runnable onEnd) {
        return new Outbox.Delivery() {
            @Override
            public void attempt() throws DeliveryException, InterruptedException {
                send(receiver, notice);
                onEnd.run();
            }

            @Override
            public void giveUp(String why) {
                String what = notice.event() + " of " + notice.update() + " was not delivered to the " + receiver.type()
                        + " receiver " + receiver.secret() + ". ";
                cluster.events().warning(pipeline, "NotificationFailed", what + why);
                onEnd.run();
            }
        };
    }

    private void send(Receiver receiver, Notice notice) throws DeliveryException, InterruptedException {
        if (settings.notifications().allowedHosts().isEmpty()) {
            throw DeliveryException.permanent("Notifications are off. Set notifications.allowedHosts in the chart.");
        }
        var secret = ReceiverSecret.read(cluster.client(), receiver.namespace(), receiver.secret());
        switch (receiver.type()) {
            case Email -> mail.send(secret, relay(secret), notice);
            case Slack -> webhooks.post(secret, ChatMessages.slack(notice));
            case Teams -> webhooks.post(secret, ChatMessages.teams(notice));
            case Webhook -> webhooks.post(secret, notice);
        }
    }

    private ReceiverSecret relay(ReceiverSecret own) throws DeliveryException {
        String shared = settings.notifications().smtpSecret();
        return own.find("host").isPresent() || shared.isEmpty()
                ? own
                : ReceiverSecret.read(cluster.client(), settings.namespace(), shared);
    }

    @Override
    public void close() {
        outbox.close();
    }
}
