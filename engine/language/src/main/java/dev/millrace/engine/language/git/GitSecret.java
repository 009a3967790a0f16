package dev.millrace.engine.language.git;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Proxy;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.jgit.transport.CredentialItem;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.UsernamePasswordCredentialsProvider;
import org.eclipse.jgit.transport.http.HttpConnection;
import org.eclipse.jgit.transport.http.JDKHttpConnectionFactory;

/** A mounted Secret with the keys {@code username}, {@code password} and {@code ca.crt}. */
final class GitSecret {
    private final Path folder;
    private final URIish repository;
    private final Optional<String> password;
    private final Optional<TrustManager[]> authorities;

    GitSecret(Path folder, URIish repository) {
        this.folder = folder;
        this.repository = repository;
        this.password = key("password");
        this.authorities = key("ca.crt").map(this::trust);
        if (password.isEmpty() && authorities.isEmpty()) {
            throw unusable("is not mounted, or has neither password nor ca.crt");
        }
    }

    void applyTo(TransportHttp transport) {
        // Hosts that take a token as the password accept any user name but an empty one.
        password.ifPresent(found -> transport.setCredentialsProvider(
                new UsernamePasswordCredentialsProvider(key("username").orElse("git"), found) {
                    /** A redirect must not take the password to another host. */
                    @Override
                    public boolean get(URIish uri, CredentialItem... items) {
                        return repository.getHost().equalsIgnoreCase(uri.getHost()) && super.get(uri, items);
                    }
                }));
        authorities.ifPresent(trusted -> transport.setHttpConnectionFactory(new JDKHttpConnectionFactory() {
            @Override
            public HttpConnection create(URL url, Proxy proxy) throws IOException {
                HttpConnection connection = super.create(url, proxy);
                try {
                    if (url.getProtocol().equals("https")) {
                        connection.configure(null, trusted, null);
                    }
                } catch (GeneralSecurityException e) {
                    throw new IOException(e);
                }
                return connection;
            }
        }));
    }

    String redact(String text) {
        return password.map(found -> text.replace(found, "***")).orElse(text);
    }

    /** A value made with {@code echo} or an editor ends in a line break that is no part of it. */
    private Optional<String> key(String name) {
        Path file = folder.resolve(name);
        try {
            return Files.exists(file)
                    ? Optional.of(Files.readString(file).strip()).filter(value -> !value.isEmpty())
                    : Optional.empty();
        } catch (IOException e) {
            throw unusable("has a key %s that cannot be read as text".formatted(name));
        }
    }

    private TrustManager[] trust(String pem) {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            var bytes = new ByteArrayInputStream(pem.getBytes(StandardCharsets.UTF_8));
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(bytes)) {
                store.setCertificateEntry(String.valueOf(store.size()), certificate);
            }
            var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init(store);
            return factory.getTrustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw unusable("has a ca.crt that is not a PEM certificate");
        }
    }

    private ProblemException unusable(String why) {
        return new ProblemException(
                Reason.GitUnavailable,
                "The Secret %s of a Git source %s.".formatted(folder.getFileName(), why),
                "Give it the keys username and password (a token is a password), and ca.crt for a private authority.");
    }
}
