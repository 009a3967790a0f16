package dev.millrace.connector.jdbc;

import dev.millrace.connector.contract.SourceContract;
import dev.millrace.servers.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("integration")
class JdbcContractTest extends SourceContract {
    private static Postgres postgres;

    @BeforeAll
    static void start(@TempDir Path folder) throws IOException {
        postgres = new Postgres(folder);
        postgres.start();
    }

    @AfterAll
    static void stop() throws IOException {
        postgres.close();
    }

    @BeforeEach
    void createTable() throws SQLException {
        postgres.execute("DROP TABLE IF EXISTS t; CREATE TABLE t (id bigint)");
    }

    @Override
    protected Map<String, Object> flow() {
        return as(Postgres.USER);
    }

    @Override
    protected void add(Map<String, String> row) throws SQLException {
        if (row.containsKey("note")) {
            postgres.execute("ALTER TABLE t ADD note text");
        }
        postgres.execute("INSERT INTO t VALUES ('" + String.join("', '", row.values()) + "')");
    }

    /** The server quotes the user whom it refuses. */
    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return as(secretReference);
    }

    private static Map<String, Object> as(String user) {
        return source(
                "jdbc",
                Map.of(
                        "url",
                        postgres.url(),
                        "dbtable",
                        "t",
                        "cursor",
                        "id",
                        "user",
                        user,
                        "password",
                        Postgres.PASSWORD));
    }
}
