package dev.millrace.servers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A real PostgreSQL on loopback. It needs {@code initdb} and {@code pg_ctl} on the PATH. */
public final class Postgres implements AutoCloseable {
    public static final String USER = "loader";
    public static final String PASSWORD = "not-a-real-password";

    private final Path folder;
    private final int port = Ports.free();
    private boolean running;

    public Postgres(Path folder) throws IOException {
        this.folder = folder;
        Files.writeString(folder.resolve("password"), PASSWORD);
        run("initdb", "--pgdata=data", "--no-sync", "--auth=scram-sha-256", "--pwfile=password", "--username=" + USER);
    }

    public String url() {
        return "jdbc:postgresql://127.0.0.1:%d/postgres".formatted(port);
    }

    public void start() throws IOException {
        run("pg_ctl", "start", "--pgdata=data", "--log=server.log", "-o", "-h 127.0.0.1 -k '' -p " + port);
        running = true;
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url(), USER, PASSWORD);
    }

    public void execute(String sql) throws SQLException {
        try (Connection connection = connect()) {
            connection.createStatement().execute(sql);
        }
    }

    /** The first column of each row. */
    public List<String> query(String sql) throws SQLException {
        try (Connection connection = connect();
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    @Override
    public void close() throws IOException {
        if (running) {
            run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate");
            running = false;
        }
    }

    private void run(String... command) throws IOException {
        // PostgreSQL refuses to run as root.
        List<String> all = new ArrayList<>(
                System.getProperty("user.name").equals("root")
                        ? List.of("unshare", "--user", "--map-user=1000")
                        : List.of());
        all.addAll(List.of(command));
        Path log = folder.resolve("command.log");
        int code = new ProcessBuilder(all)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .onExit()
                .join()
                .exitValue();
        assertThat(code).as(Files.readString(log)).isZero();
    }
}
