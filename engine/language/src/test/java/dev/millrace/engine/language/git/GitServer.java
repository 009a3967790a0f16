package dev.millrace.engine.language.git;

import com.sun.net.httpserver.BasicAuthenticator;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.PacketLineOut;
import org.eclipse.jgit.transport.RefAdvertiser.PacketLineOutRefAdvertiser;
import org.eclipse.jgit.transport.UploadPack;

/** Serves one repository on loopback by Git's smart protocol, over TLS with its own certificate and behind a password. */
final class GitServer implements AutoCloseable {
    static final String PASSWORD = "not-a-real-token";

    private final HttpsServer server;
    private final Repository repository;
    private final KeyStore keys;

    GitServer(Repository repository, Path folder) throws Exception {
        this.repository = repository;
        Path store = folder.resolve("keys.p12");
        new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-alias",
                        "git",
                        "-dname",
                        "CN=git",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-storepass",
                        PASSWORD,
                        "-keystore",
                        store.toString())
                .start()
                .waitFor();
        keys = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        var managers = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        managers.init(keys, PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(managers.getKeyManagers(), null, null);
        server = HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls));
        server.createContext("/shop.git", this::serve).setAuthenticator(new BasicAuthenticator("git") {
            @Override
            public boolean checkCredentials(String user, String password) {
                return user.equals("ci") && password.equals(PASSWORD);
            }
        });
        server.start();
    }

    String url() {
        return "https://127.0.0.1:%d/shop.git".formatted(server.getAddress().getPort());
    }

    String certificate() throws Exception {
        return "-----BEGIN CERTIFICATE-----\n"
                + Base64.getMimeEncoder()
                        .encodeToString(keys.getCertificate("git").getEncoded()) + "\n-----END CERTIFICATE-----\n";
    }

    private void serve(HttpExchange exchange) throws IOException {
        boolean advertise = exchange.getRequestMethod().equals("GET");
        exchange.getResponseHeaders()
                .set("Content-Type", "application/x-git-upload-pack-" + (advertise ? "advertisement" : "result"));
        exchange.sendResponseHeaders(200, 0);
        try (exchange;
                var pack = new UploadPack(repository)) {
            pack.setBiDirectionalPipe(false);
            pack.setExtraParameters(exchange.getRequestHeaders().getOrDefault("Git-Protocol", List.of()));
            if (advertise) {
                pack.sendAdvertisedRefs(
                        new PacketLineOutRefAdvertiser(new PacketLineOut(exchange.getResponseBody())),
                        "git-upload-pack");
            } else {
                boolean zipped = exchange.getRequestHeaders().containsKey("Content-Encoding");
                pack.upload(
                        zipped ? new GZIPInputStream(exchange.getRequestBody()) : exchange.getRequestBody(),
                        exchange.getResponseBody(),
                        null);
            }
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
