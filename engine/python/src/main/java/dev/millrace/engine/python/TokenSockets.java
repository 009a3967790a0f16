package dev.millrace.engine.python;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;
import py4j.Protocol;

/**
 * Shows Python the token on each connection to it, so that its port need not serve other users of the machine. With pinned
 * threads, Py4J does that only in the other direction.
 */
final class TokenSockets extends SocketFactory {
    private final String token;

    TokenSockets(String token) {
        this.token = token;
    }

    @Override
    public Socket createSocket(InetAddress host, int port, @Nullable InetAddress localHost, int localPort)
            throws IOException {
        Socket socket = new Socket(host, port, localHost, localPort);
        socket.setTcpNoDelay(true);
        socket.getOutputStream().write(Protocol.getAuthCommand(token).getBytes(StandardCharsets.UTF_8));
        // Python says nothing more until it is asked, so the reader takes only this line.
        new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8)).readLine();
        return socket;
    }

    @Override
    public Socket createSocket(InetAddress host, int port) throws IOException {
        return createSocket(host, port, null, 0);
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) throws IOException {
        return createSocket(InetAddress.getByName(host), port, localHost, localPort);
    }

    @Override
    public Socket createSocket(String host, int port) throws IOException {
        return createSocket(InetAddress.getByName(host), port);
    }
}
