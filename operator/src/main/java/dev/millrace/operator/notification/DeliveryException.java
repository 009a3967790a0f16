package dev.millrace.operator.notification;

import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * Why a try failed, for an Event. Libraries and receivers quote addresses and credentials in their messages, so it has
 * only our own words, and no cause.
 */
final class DeliveryException extends Exception {
    private static final long serialVersionUID = 1;

    private final @Nullable Duration leastWait;

    private DeliveryException(String message, @Nullable Duration leastWait) {
        super(message, null, false, false);
        this.leastWait = leastWait;
    }

    static DeliveryException permanent(String message) {
        return new DeliveryException(message, null);
    }

    static DeliveryException retryable(String message) {
        return retryable(message, Duration.ZERO);
    }

    static DeliveryException retryable(String message, Duration leastWait) {
        return new DeliveryException(message, leastWait);
    }

    static DeliveryException timedOut() {
        return retryable("The receiver did not answer in time. Check that it is up.");
    }

    static DeliveryException inTransit(Throwable failure) {
        for (var cause : Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(20)
                .toList()) {
            if (cause instanceof HttpTimeoutException) {
                return timedOut();
            }
            if (cause instanceof UnknownHostException || cause instanceof UnresolvedAddressException) {
                return retryable("The receiver's host is not in DNS. Check its spelling in the Secret.");
            }
            if (cause instanceof SSLHandshakeException) {
                return retryable("The TLS handshake failed. The receiver's certificate must name its host,"
                        + " and a private authority's certificate belongs in the key ca.crt.");
            }
        }
        return retryable("The connection failed. Check the port, and that the operator's pod can reach the receiver.");
    }

    /** Empty if another try would end the same. */
    Optional<Duration> leastWait() {
        return Optional.ofNullable(leastWait);
    }
}
