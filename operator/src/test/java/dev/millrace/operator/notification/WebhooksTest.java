package dev.millrace.operator.notification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.api.NotificationSpec.Event;
import dev.millrace.operator.Manifests;
import dev.millrace.operator.Reports;
import dev.millrace.report.FlowState;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WebhooksTest {
    private static final String PATH = "/hooks/t0ken";

    @AutoClose
    private final HttpReceiver receiver = HttpReceiver.plain();

    private final Map<String, String> values = new HashMap<>(Map.of("url", receiver.url(PATH) + "\n"));
    private List<String> allowed = List.of(receiver.host());
    private Duration timeout = Duration.ofSeconds(30);

    WebhooksTest() throws IOException {}

    /** Receivers depend on these names. */
    @Test
    void postsTheNoticeAsJson() throws Exception {
        values.put("authorization", "Bearer t0ken");
        post();

        var post = receiver.posts.get(0);
        assertThat(post.headers().getFirst("Authorization")).isEqualTo("Bearer t0ken");
        assertThat(post.headers().getFirst("Content-Type")).isEqualTo("application/json");
        assertThat(post.body())
                .isEqualTo(Manifests.tree("""
                {id: '%s', event: UpdateFailed, time: '2026-03-02T10:00:00Z',
                 summary: 'Pipeline sales/shop: update shop-7 failed', namespace: sales, pipeline: shop, update: shop-7,
                 cause: Schedule, attempt: 2, reason: ExpectationFailed, message: '"größe" < 0', outputRows: 0,
                 failedFlows: [{name: orders, message: The flow failed.}], omittedFlows: 0}
                """.formatted(post.body().get("id").asText())));
    }

    @Test
    void trustsOnlyTheSecretsAuthorityForThatHost() throws Exception {
        try (var secure = HttpReceiver.secure()) {
            allowed = List.of("127.0.0.1", "localhost");
            values.put("url", secure.url(PATH));
            refusal("TLS handshake failed");

            values.put("ca.crt", LocalCertificate.INSTANCE.pem());
            post();

            values.put("url", secure.url(PATH).replace("127.0.0.1", "localhost"));
            refusal("TLS handshake failed");
            assertThat(secure.posts).hasSize(1);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url           |                          | Secret sales/alerts has no key url
            url           | HOST/t0ken               | must be an https:// or http:// URL
            url           | ftp://HOST/t0ken         | must be an https:// or http:// URL
            url           | http://HOST/a t0ken      | must be an https:// or http:// URL
            url           | http://me:t0ken@HOST/    | belong in the key authorization
            authorization | Bearer t0ken\\nX-More: 1 | must be one line
            ca.crt        | t0ken                    | must be certificates in PEM
            """)
    void namesWhatIsWrongInTheSecret(String key, String value, String words) {
        values.put(
                key, value == null ? "" : value.replace("HOST", receiver.host()).replace("\\n", "\n"));
        assertThat(refusal(words).leastWait()).isEmpty();
        assertThat(receiver.posts).isEmpty();
    }

    @Test
    void connectsToNothingOffTheList() throws IOException {
        try (var other = HttpReceiver.plain()) {
            values.put("url", other.url(PATH));
            refusal("notifications.allowedHosts");

            values.put("url", receiver.url(PATH));
            receiver.answers.put(PATH, HttpReceiver.status(307, "Location", other.url(PATH)));
            refusal("Redirects are not followed");
            assertThat(other.posts).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({"404, 7,", "500, soon, PT0S", "429, 7, PT7S", "503, 86400, PT2M"})
    void triesAgainOnlyWhatMayPass(int code, String retryAfter, Duration wait) {
        receiver.answers.put(PATH, HttpReceiver.status(code, "Retry-After", retryAfter));
        assertThat(refusal("HTTP " + code).leastWait().orElse(null)).isEqualTo(wait);
    }

    @Test
    void givesUpOnSilence() {
        timeout = Duration.ofMillis(300);
        receiver.answers.put(PATH, HttpReceiver.SILENCE);
        assertThat(refusal("did not answer in time").leastWait()).isPresent();
    }

    @Test
    void doesNotAwaitABodyThatNeverEnds() throws Exception {
        receiver.answers.put(PATH, exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().flush();
        });
        post();
        assertThat(receiver.posts).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "hooks.example.com, Hooks.Example.com, 8443, true",
        "hooks.example.com, myhooks.example.com, 443, false",
        "hooks.example.com, hooks.example.com.example.org, 443, false",
        "*.example.com, a.b.example.com, 443, true",
        "*.example.com, example.com, 443, false",
        "*.example.com, notexample.com, 443, false",
        "*.example.com, example.org/.example.com, 443, false",
        "*.example.com:587, mail.example.com, 587, true",
        "mail.example.com:587, mail.example.com, 58, false"
    })
    void comparesWholeNamesAndPorts(String entry, String host, int port, boolean allows) {
        assertThat(new AllowedHosts(List.of(entry)).allow(host, port)).isEqualTo(allows);
    }

    private void post() throws DeliveryException, InterruptedException {
        var notice = Samples.notice(Event.UpdateFailed, "\"größe\" < 0", Reports.flow("orders", FlowState.Failed, 0));
        new Webhooks(new AllowedHosts(allowed), timeout).post(Samples.secret(values), notice);
    }

    private DeliveryException refusal(String words) {
        var failure = catchThrowableOfType(DeliveryException.class, this::post);
        assertThat(failure.getMessage()).contains(words).doesNotContain("t0ken", "127.0.0.1", "localhost");
        return failure;
    }
}
