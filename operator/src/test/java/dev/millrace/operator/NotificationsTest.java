package dev.millrace.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.PipelineUpdateStatus.PendingNotification;
import dev.millrace.operator.notification.HttpReceiver;
import dev.millrace.operator.notification.Samples;
import dev.millrace.operator.settings.NotificationSettings;
import dev.millrace.protocol.Report;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Reason;
import dev.millrace.report.UpdateState;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class NotificationsTest extends OperatorCase {
    private static final String ALL = "notifications: [{type: Webhook, secretRef: {name: all},"
            + " events: [UpdateSucceeded, UpdateFailed, AttemptFailed, FlowFailed]}]";

    @AutoClose
    private final HttpReceiver receiver = HttpReceiver.plain();

    private List<String> hosts = List.of("127.0.0.1");

    NotificationsTest() throws IOException {}

    /** The timeout outlasts any test, so whatever waited for a silent receiver would fail one. */
    @Override
    NotificationSettings notifications() {
        return new NotificationSettings(hosts, "smtp", Duration.ofHours(1), List.of(ms(10)), Duration.ofHours(1));
    }

    @Test
    void eachKindOfReceiverHearsWhatItAskedFor() throws Exception {
        var mail = Samples.mailServer();
        mail.start();
        try {
            hooks("all", "slack", "teams");
            String port = String.valueOf(mail.getSmtp().getPort());
            secret(
                    "millrace",
                    "smtp",
                    Map.of("host", "127.0.0.1", "port", port, "tls", "None", "from", "m@example.com"));
            secret(NAMESPACE, "mail", Map.of("to", "ops@example.com", "from", "other@example.com"));
            apply("""
                    retries: {update: 1}, notifications: [
                      {type: Webhook, secretRef: {name: all}},
                      {type: Slack, secretRef: {name: slack}, events: [FlowFailed]},
                      {type: Teams, secretRef: {name: teams}, events: [UpdateSucceeded]},
                      {type: Email, secretRef: {name: mail}, events: [UpdateFailed]}]""");
            run(1).fail(Reason.StorageUnavailable);
            run(2).say(failure(Reason.ExpectationFailed));
            awaitState("shop-1", UpdateState.Failed);
            request("again", "");
            run(3).complete(Reports.flow("orders", FlowState.Completed, 12));

            eventually(() -> assertThat(receiver.bodies("/teams"))
                    .singleElement()
                    .asString()
                    .contains("AdaptiveCard", "update again succeeded", "Rows written: 12."));
            awaitHeard("AttemptFailed shop-1", "FlowFailed shop-1", "UpdateFailed shop-1");
            assertThat(receiver.bodies("/slack")).singleElement().asString().contains("blocks", "orders: ");
            eventually(() -> assertThat(mail.getReceivedMessages()).hasSize(1));
            assertThat(mail.getReceivedMessages()[0].getHeader("From")).containsExactly("m@example.com");
            assertThat(mail.getReceivedMessages()[0].getContent().toString()).contains("Mend it.");
            assertThat(failures()).isEmpty();
        } finally {
            mail.stop();
        }
    }

    @Test
    void aNewReceiverOrOperatorRepeatsNothingAndMissesNoLaterEnd() {
        hooks("all");
        apply("");
        run(1).complete();
        awaitCondition("Ready", "UpToDate");
        edit("notifications", ALL.substring("notifications: ".length()));
        awaitCondition("Ready", "UpToDate");
        steadily(() -> assertThat(updates()).hasSize(1));

        request("second", "");
        run(2).run(Reports.flow("orders", FlowState.Failed, 0));
        awaitHeard("FlowFailed second");
        awaitNonePending("second");
        operator.close();
        run(2).say(failure(Reason.ExpectationFailed));
        start(settings(IMAGE, 0, Set.of()));
        awaitHeard("FlowFailed second", "UpdateFailed second");
        awaitNonePending("second");
        restart();
        request("third", "");
        run(3).complete();
        awaitHeard("FlowFailed second", "UpdateFailed second", "UpdateSucceeded third");
    }

    @Test
    void theNextOperatorDeliversWhatOneCouldNotAndToThatReceiverAlone() {
        hooks("all", "slack");
        receiver.answers.put("/all", HttpReceiver.SILENCE);
        driver.onSubmit = FakeDriver.Run::complete;
        apply("historyLimit: 1, "
                + ALL.replace("[{", "[{type: Slack, secretRef: {name: slack}, events: [UpdateSucceeded]}, {"));
        awaitHeard("UpdateSucceeded shop-1");
        editSql("v2");
        run(2);
        for (String name : List.of("shop-1", "shop-2")) {
            eventually(() -> assertThat(update(name).pendingNotifications)
                    .flatMap(PendingNotification::receivers)
                    .containsExactly("Webhook/all"));
        }

        receiver.answers.clear();
        restart();

        awaitHeard("UpdateSucceeded shop-1", "UpdateSucceeded shop-1", "UpdateSucceeded shop-2");
        assertThat(receiver.bodies("/all").get(1))
                .isEqualTo(receiver.bodies("/all").get(0));
        awaitNonePending("shop-2");
        eventually(() -> assertThat(updates()).hasSize(1));
        assertThat(receiver.bodies("/slack")).hasSize(2);
    }

    @Test
    void aCrashLoopingStreamDoesNotFlood() {
        hooks("all");
        driver.onSubmit = run -> run.say(failure(run.request.attempt() < 6 ? Reason.FlowFailed : Reason.SourceChanged));
        apply("mode: Continuous, " + ALL);
        awaitHeard("FlowFailed shop-1", "AttemptFailed shop-1", "UpdateFailed shop-1");
        assertThat(update("shop-1").attempt).isEqualTo(6);
    }

    @Test
    void ofValidationsOnlyABrokenEditIsTold() {
        hooks("all");
        apply("runOnChange: false, " + ALL);
        run(1).complete();
        request("mine", "validateOnly: true");
        run(2).fail(Reason.SyntaxError);
        awaitState("mine", UpdateState.Failed);
        editSql("v2");
        run(3).fail(Reason.SyntaxError);
        awaitHeard("UpdateFailed shop-2");
        assertThat(receiver.bodies("/all").get(0).get("summary").asText()).endsWith("validation shop-2 failed");
    }

    @Test
    void aSilentReceiverHoldsUpNoUpdateAndNoOtherReceiver() {
        hooks("all", "silent");
        receiver.answers.put("/silent", HttpReceiver.SILENCE);
        driver.onSubmit = FakeDriver.Run::complete;
        apply(ALL.replace("[{", "[{type: Slack, secretRef: {name: silent}, events: [UpdateSucceeded]}, {"));
        eventually(() -> assertThat(receiver.bodies("/silent")).hasSize(1));
        request("second", "");
        awaitHeard("UpdateSucceeded shop-1", "UpdateSucceeded second");
        assertThat(receiver.bodies("/silent")).hasSize(1);
    }

    @Test
    void aFailedDeliveryIsAnEventWithoutTheAddress() {
        secret(NAMESPACE, "all", Map.of("url", receiver.url("/t0ken"), "authorization", "Bearer t0ken"));
        receiver.answers.put("/t0ken", HttpReceiver.status(503));
        apply("notifications: [{type: Webhook, secretRef: {name: all}}, {type: Teams, secretRef: {name: absent}}]");
        run(1).fail(Reason.SyntaxError);

        String start = "NotificationFailed: UpdateFailed of shop-1 was not delivered to the ";
        eventually(() -> assertThat(failures())
                .containsExactlyInAnyOrder(
                        start + "Webhook receiver all. The receiver answered HTTP 503."
                                + " Check that it is up, and its rate limit. It was tried 2 times.",
                        start + "Teams receiver absent. Secret sales/absent does not exist. Create it."
                                + " It was tried 2 times."));
        assertThat(receiver.bodies("/t0ken"))
                .hasSize(2)
                .containsOnly(receiver.posts.get(0).body());
    }

    @Test
    void withoutAllowedHostsNoSecretIsReadAndNothingSent() {
        hosts = List.of();
        restart();
        hooks("all");
        apply(ALL);
        run(1).complete();
        eventually(() -> assertThat(failures()).singleElement().asString().contains("Notifications are off"));
        assertThat(api.calls).noneMatch(call -> call.is("GET", NAMESPACE + "/secrets"));
        assertThat(receiver.posts).isEmpty();
    }

    private static Report failure(Reason reason) {
        return Reports.failed(
                new Problem(reason, "It went wrong.", "Mend it.", null), Reports.flow("orders", FlowState.Failed, 0));
    }

    private void hooks(String... names) {
        for (String name : names) {
            secret(NAMESPACE, name, Map.of("url", receiver.url("/" + name)));
        }
    }

    private void secret(String namespace, String name, Map<String, String> values) {
        var secret = new SecretBuilder().withNewMetadata().withName(name).endMetadata();
        client.resource(secret.withData(Samples.encoded(values)).build())
                .inNamespace(namespace)
                .create();
    }

    /** A receiver is served in order, so once it has the last of these, a repeat of another would show. */
    private void awaitHeard(String... notices) {
        eventually(() -> assertThat(receiver.bodies("/all"))
                .extracting(body ->
                        body.get("event").asText() + " " + body.get("update").asText())
                .containsExactly(notices));
    }

    private void awaitNonePending(String name) {
        eventually(() -> assertThat(update(name).pendingNotifications).isEmpty());
    }

    private List<String> failures() {
        return events("Pipeline").stream()
                .filter(event -> event.startsWith("NotificationFailed"))
                .toList();
    }
}
