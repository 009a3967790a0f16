package dev.millrace.operator.notification;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The address and credentials of a receiver. They are read for each try and never kept, so an edit counts at once. */
final class ReceiverSecret {
    private static final int MAX_ENCODED_LENGTH = 512 << 10;

    private final String name;
    private final Map<String, String> encoded;

    ReceiverSecret(String name, Map<String, String> encoded) {
        this.name = name;
        this.encoded = encoded;
    }

    static ReceiverSecret read(KubernetesClient client, String namespace, String name) throws DeliveryException {
        String fullName = "Secret " + namespace + "/" + name;
        try {
            var secret = client.secrets().inNamespace(namespace).withName(name).get();
            if (secret == null) {
                throw DeliveryException.retryable(fullName + " does not exist. Create it.");
            }
            if (secret.getData().values().stream().mapToInt(String::length).sum() > MAX_ENCODED_LENGTH) {
                throw DeliveryException.permanent(
                        fullName + " holds over 384 KiB. Give the receiver a Secret of its own.");
            }
            return new ReceiverSecret(fullName, secret.getData());
        } catch (KubernetesClientException e) {
            throw e.getCode() == 403
                    ? DeliveryException.permanent(
                            "The operator may not read " + fullName + ". Its role needs get on secrets.")
                    : DeliveryException.retryable(fullName + " could not be read. Check the API server.");
        }
    }

    /** Without the line break that a file or an echo leaves at the end. */
    Optional<String> find(String key) {
        return Optional.ofNullable(encoded.get(key))
                .map(value -> new String(Base64.getDecoder().decode(value), UTF_8).strip())
                .filter(value -> !value.isEmpty());
    }

    String require(String key) throws DeliveryException {
        return find(key).orElseThrow(() -> DeliveryException.permanent(name + " has no key " + key + ". Add it."));
    }

    DeliveryException invalid(String key, String expected) {
        return DeliveryException.permanent("The key " + key + " of " + name + " must be " + expected + ".");
    }

    /** Trusts the authorities in ca.crt if there is that key, and otherwise Java's. */
    SSLContext tls() throws DeliveryException {
        try {
            var pem = find("ca.crt");
            if (pem.isEmpty()) {
                return SSLContext.getDefault();
            }
            var store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (var certificate : CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.get().getBytes(UTF_8)))) {
                store.setCertificateEntry("ca" + store.size(), certificate);
            }
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            var context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw invalid("ca.crt", "certificates in PEM");
        }
    }
}
