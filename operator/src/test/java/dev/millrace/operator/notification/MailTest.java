package dev.millrace.operator.notification;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.icegreen.greenmail.util.GreenMail;
import dev.millrace.api.NotificationSpec.Event;
import dev.millrace.operator.notification.MailGateway.Manner;
import jakarta.mail.Message.RecipientType;
import jakarta.mail.internet.InternetAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class MailTest {
    private static final String PASSWORD = "p@ss:w%rd/1";

    private final GreenMail greenMail = Samples.mailServer();
    private final Map<String, String> values = new HashMap<>();
    private Duration timeout = Duration.ofSeconds(30);
    private MailGateway gateway;

    @BeforeEach
    void start() {
        greenMail.start();
        greenMail.setUser("sender@example.com", "sender", PASSWORD);
        values.putAll(Map.of("host", "127.0.0.1", "tls", "None", "from", "m@example.com", "to", "ops@example.com"));
        values.put("port", String.valueOf(greenMail.getSmtp().getPort()));
    }

    @AfterEach
    void stop() throws IOException {
        if (gateway != null) {
            gateway.close();
        }
        greenMail.stop();
    }

    @Test
    void sendsUsersTextInThePlainBodyAlone() throws Exception {
        values.put("to", "Zoë <zoe@example.com>,\nops@example.com\n");
        send("größe < 0\n.\nBcc: other@example.com\n<b>bold</b>");

        assertThat(greenMail.getReceivedMessages()).hasSize(2);
        var message = greenMail.getReceivedMessages()[0];
        assertThat(message.getSubject()).isEqualTo("Pipeline sales/shop: update shop-7 failed");
        assertThat(message.getRecipients(RecipientType.TO))
                .extracting(address -> ((InternetAddress) address).toUnicodeString())
                .containsExactly("\"Zoë\" <zoe@example.com>", "ops@example.com");
        assertThat(message.getHeader("Bcc")).isNull();
        assertThat(message.getHeader("Date")).hasSize(1);
        assertThat(message.getContentType()).isEqualTo("text/plain; charset=UTF-8");
        assertThat(message.getContent().toString().lines())
                .containsSequence("ExpectationFailed: größe < 0", ".", "Bcc: other@example.com", "<b>bold</b>");
    }

    @ParameterizedTest
    @EnumSource(names = {"StartTLS", "Implicit"})
    void signsInOverTls(Manner manner) throws Exception {
        behind(manner);
        send("m");
        assertThat(greenMail.getReceivedMessages()).hasSize(1);

        values.put("password", "wrong");
        assertRefused("refused to sign in", false);
    }

    @ParameterizedTest
    @EnumSource(names = {"StartTLS", "Implicit"})
    void refusesACertificateForAnotherHostOrFromAStranger(Manner manner) throws Exception {
        behind(manner);
        values.put("host", "localhost");
        assertRefused("TLS handshake failed", true);

        values.put("host", "127.0.0.1");
        values.remove("ca.crt");
        assertRefused("TLS handshake failed", true);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            tls      |                                   | does not offer STARTTLS
            tls      | ssl                               | must be StartTLS, Implicit or None
            password | secret                            | never sent in the clear
            host     | localhost                         | is not allowed
            host     | 127.0.0.1:25                      | the port has a key of its own
            host     |                                   | Secret sales/alerts has no key host
            port     | 70000                             | a number from 1 to 65535
            to       | nobody                            | The key to of Secret sales/alerts must be
            to       | 'a@example.com\\nBcc: b@example.com' | The key to of
            from     | a@example.com, b@example.com      | must be one address
            """)
    void namesWhatIsWrongInTheSecret(String key, String value, String words) {
        values.put(key, value == null ? "" : value.replace("\\n", "\n"));
        assertRefused(words, false);
    }

    @ParameterizedTest
    @CsvSource({"to, 550, false", "to, 451, true", "from, 553, false", "from, 421, true"})
    void triesAgainOnlyAfterAPassingRefusal(String key, int code, boolean retried) throws IOException {
        behind(Manner.StartTLS);
        values.put(key, code + "@example.com");
        assertRefused("answered " + code, retried);
    }

    @Test
    void oneRefusedRecipientNeitherBlocksNorRepeatsTheOthers() throws IOException {
        behind(Manner.StartTLS);
        values.put("to", "451@example.com, ops@example.com");
        var failure = catchThrowableOfType(DeliveryException.class, () -> send("m"));
        assertThat(failure).hasMessageContaining("only some recipients");
        assertThat(failure.leastWait()).isEmpty();
        assertThat(greenMail.getReceivedMessages()).hasSize(1);
    }

    @Test
    void hangsUpOnAServerThatTrickles() throws IOException {
        behind(Manner.Trickling);
        values.remove("tls");
        timeout = Duration.ofMillis(300);
        assertRefused("did not answer in time", true);
    }

    private void behind(Manner manner) throws IOException {
        gateway = new MailGateway(manner, greenMail.getSmtp().getPort());
        values.putAll(Map.of("port", String.valueOf(gateway.port()), "tls", manner.name()));
        values.putAll(Map.of("ca.crt", LocalCertificate.INSTANCE.pem(), "username", "sender", "password", PASSWORD));
    }

    private void send(String message) throws DeliveryException {
        var allowed = new AllowedHosts(gateway == null ? List.of("127.0.0.1") : List.of("127.0.0.1", "localhost"));
        var secret = Samples.secret(values);
        new Mail(allowed, timeout).send(secret, secret, Samples.notice(Event.UpdateFailed, message));
    }

    private void assertRefused(String words, boolean retried) {
        int before = greenMail.getReceivedMessages().length;
        var failure = catchThrowableOfType(DeliveryException.class, () -> send("m"));
        assertThat(failure.getMessage()).contains(words).doesNotContain("@", "127.0.0.1", "localhost");
        assertThat(failure.leastWait().isPresent()).isEqualTo(retried);
        assertThat(greenMail.getReceivedMessages()).hasSize(before);
    }
}
