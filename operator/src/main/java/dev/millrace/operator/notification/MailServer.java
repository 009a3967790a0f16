package dev.millrace.operator.notification;

import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.URLName;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Properties;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.eclipse.angus.mail.smtp.SMTPTransport;

/** An SMTP server, as a Secret describes it. */
final class MailServer {
    private enum Tls {
        StartTLS(587),
        Implicit(465),
        None(25);

        private final int port;

        Tls(int port) {
            this.port = port;
        }
    }

    private final Tls tls;
    private final URLName address;
    private final SSLSocketFactory tlsSockets;

    MailServer(ReceiverSecret secret, AllowedHosts allowed) throws DeliveryException {
        String mode = secret.find("tls").orElse(Tls.StartTLS.name());
        tls = Arrays.stream(Tls.values())
                .filter(known -> known.name().equalsIgnoreCase(mode))
                .findFirst()
                .orElseThrow(() -> secret.invalid("tls", "StartTLS, Implicit or None"));
        String host = secret.require("host");
        if (host.contains(":")) {
            throw secret.invalid("host", "a name alone; the port has a key of its own");
        }
        int port = secret.find("port")
                .map(text -> text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0)
                .orElse(tls.port);
        if (port < 1 || port > 65535) {
            throw secret.invalid("port", "a number from 1 to 65535");
        }
        allowed.check(host, port);
        boolean signsIn =
                secret.find("username").isPresent() || secret.find("password").isPresent();
        if (signsIn && tls == Tls.None) {
            throw secret.invalid("tls", "StartTLS or Implicit, since a password is never sent in the clear");
        }
        address = signsIn
                ? new URLName("smtp", host, port, null, secret.require("username"), secret.require("password"))
                : new URLName("smtp", host, port, null, null, null);
        tlsSockets = secret.tls().getSocketFactory();
    }

    Session session(String from) {
        var settings = new Properties();
        // With these two, the library does not ask DNS for the pod's own name.
        settings.put("mail.from", from);
        settings.put("mail.smtp.localhost", from.substring(from.lastIndexOf('@') + 1));
        settings.put("mail.smtp.sendpartial", "true");
        settings.put("mail.smtp.quitwait", "false");
        settings.put("mail.smtp.starttls.required", String.valueOf(tls == Tls.StartTLS));
        settings.put("mail.smtp.ssl.checkserveridentity", "true");
        settings.put("mail.smtp.ssl.socketFactory", tlsSockets);
        return Session.getInstance(settings);
    }

    /** Over the caller's socket, since only closing that ends a talk with a server that trickles its answers. */
    SMTPTransport connect(Session session, Socket socket) throws IOException, MessagingException {
        String host = address.getHost();
        // The certificate is compared with the socket's host name, which must not come from a reverse lookup.
        var named = InetAddress.getByAddress(host, InetAddress.getByName(host).getAddress());
        socket.connect(new InetSocketAddress(named, address.getPort()));
        var transport = new SMTPTransport(session, address);
        transport.connect(tls == Tls.Implicit ? secured(socket) : socket);
        return transport;
    }

    private Socket secured(Socket plain) throws IOException {
        var socket = (SSLSocket) tlsSockets.createSocket(plain, address.getHost(), address.getPort(), true);
        var parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return socket;
    }
}
