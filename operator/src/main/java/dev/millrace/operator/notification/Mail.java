package dev.millrace.operator.notification;

import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.Message.RecipientType;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.UnsupportedEncodingException;
import java.net.Socket;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;

/** Sends a notice as plain text. */
final class Mail {
    private static final int MAX_RECIPIENTS = 50;
    private static final String CHARSET = "UTF-8";

    private final AllowedHosts allowed;
    private final Duration timeout;

    Mail(AllowedHosts allowed, Duration timeout) {
        this.allowed = allowed;
        this.timeout = timeout;
    }

    /** Only the recipients come from {@code receiver}, so that it cannot send another Secret's password elsewhere. */
    void send(ReceiverSecret receiver, ReceiverSecret relay, Notice notice) throws DeliveryException {
        var to = addresses(receiver, "to", MAX_RECIPIENTS, "up to " + MAX_RECIPIENTS + " addresses, with commas");
        var server = new MailServer(relay, allowed);
        var from = addresses(relay, "from", 1, "one address")[0];
        var session = server.session(from.getAddress());
        var deadline = new CompletableFuture<Boolean>();
        try (var socket = new Socket()) {
            var unused = deadline.completeOnTimeout(true, timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .thenRun(() -> close(socket));
            var transport = server.connect(session, socket);
            transport.sendMessage(message(session, from, to, notice), to);
            try {
                transport.close();
            } catch (MessagingException ignored) {
                // The server has the message, and another try would repeat it.
            }
        } catch (MessagingException | IOException e) {
            throw deadline.isDone() ? DeliveryException.timedOut() : explain(e);
        } finally {
            deadline.cancel(false);
        }
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The subject has only Kubernetes names. What users wrote goes into the body alone. */
    private static MimeMessage message(Session session, InternetAddress from, InternetAddress[] to, Notice notice)
            throws MessagingException {
        var message = new MimeMessage(session);
        message.setFrom(from);
        message.setRecipients(RecipientType.TO, to);
        message.setSubject(notice.summary(), CHARSET);
        message.setHeader("Auto-Submitted", "auto-generated");
        message.setText(String.join("\n\n", notice.paragraphs()) + "\n", CHARSET);
        message.saveChanges();
        return message;
    }

    /** A line break parts addresses as a comma does, so none can reach a header or a command. */
    private static InternetAddress[] addresses(ReceiverSecret secret, String key, int most, String expected)
            throws DeliveryException {
        try {
            var addresses = InternetAddress.parse(secret.require(key).replaceAll("\\p{Cntrl}+", ","), true);
            for (var address : addresses) {
                address.validate();
                if (address.isGroup() || !address.getAddress().matches("[!-~]+")) {
                    throw secret.invalid(key, expected);
                }
                address.setPersonal(address.getPersonal(), CHARSET);
            }
            if (addresses.length == 0 || addresses.length > most) {
                throw secret.invalid(key, expected);
            }
            return addresses;
        } catch (AddressException | UnsupportedEncodingException e) {
            throw secret.invalid(key, expected);
        }
    }

    private static DeliveryException explain(Exception failure) {
        if (failure instanceof AuthenticationFailedException) {
            return DeliveryException.permanent(
                    "The mail server refused to sign in. Check the keys username and password.");
        }
        if (failure instanceof SendFailedException refusal) {
            if (refusal.getValidSentAddresses() != null && refusal.getValidSentAddresses().length > 0) {
                return DeliveryException.permanent(
                        "The mail server took it for only some recipients. Check the key to.");
            }
            int code = code(refusal);
            if (code > 0) {
                String answer = "The mail server answered " + code + ". Check the keys from, to and username.";
                return code >= 500 ? DeliveryException.permanent(answer) : DeliveryException.retryable(answer);
            }
        }
        // The library has no type for this one.
        return Objects.toString(failure.getMessage(), "").startsWith("STARTTLS is required")
                ? DeliveryException.permanent("The mail server does not offer STARTTLS. Check the keys port and tls.")
                : DeliveryException.inTransit(failure);
    }

    private static int code(SendFailedException refusal) {
        if (refusal instanceof SMTPSendFailedException whole) {
            return whole.getReturnCode();
        }
        return refusal.getNextException() instanceof SMTPAddressFailedException first ? first.getReturnCode() : 0;
    }
}
