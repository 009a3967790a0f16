package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.servers.Kafka;
import dev.millrace.servers.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class SinksTest {
    private static final Path EXAMPLE = Path.of("../examples/sinks");

    private Workspace workspace;

    @TempDir
    Path server;

    @BeforeEach
    void setUp(@TempDir Path folder) {
        workspace = new Workspace(folder);
    }

    @Test
    void theExampleOutlastsADatabaseThatIsDown() throws IOException, SQLException {
        for (String file : List.of("readings.sql", "merge.py", "two_places.py")) {
            workspace.write("src/" + file, Files.readString(EXAMPLE.resolve(file)));
        }
        workspace.write("secrets/postgres/user", Postgres.USER);
        workspace.write("secrets/postgres/password", Postgres.PASSWORD);
        workspace.write("landing/1.json", Files.readString(EXAMPLE.resolve("data/1.json")));
        try (Postgres postgres = new Postgres(server)) {
            String[] flags = {
                "--secrets=" + workspace.folder().resolve("secrets"), "--set=postgres.url=" + postgres.url()
            };
            Workspace.Result down = workspace.run(flags);
            assertThat(down.code()).as(down.err()).isEqualTo(1);
            assertThat(down.all()).contains("two_places.py:19", "refused").doesNotContain(Postgres.PASSWORD, "py4j");

            postgres.start();
            workspace.write("landing/2.json", Files.readString(EXAMPLE.resolve("data/2.json")));
            workspace.succeeds(flags);
            workspace.succeeds(flags);

            assertThat(postgres.query("SELECT concat_ws(' ', device, taken, celsius) FROM alarms ORDER BY taken"))
                    .containsExactly("fridge-2 100 8.6", "fridge-1 130 9.3");
        }
        assertThat(workspace.rows("SELECT taken FROM serving.alarms ORDER BY taken"))
                .containsExactly("[100]", "[130]");
        assertThat(workspace.rows("SELECT * FROM serving.latest ORDER BY device"))
                .containsExactly("[\"fridge-1\",160,4.4]", "[\"fridge-2\",220,5.2]");
    }

    @Test
    void aDeltaSinkSkipsABatchThatComesAgain(@TempDir Path outside) throws IOException {
        workspace.write("src/p.py", """
                from pyspark import pipelines as dp
                dp.create_sink("copy", "delta", {"path": spark.conf.get("out")})
                @dp.append_flow(target="copy")
                def to_copy():
                    return spark.readStream.schema("id long").json(spark.conf.get("landing"))
                """);
        Path store = workspace.folder().resolve("store");
        Path before = outside.resolve("before");
        Path out = outside.resolve("out");
        workspace.write("landing/1.json", "{\"id\":1}");
        workspace.succeeds("--set=out=" + out);
        FileUtils.copyDirectory(store.toFile(), before.toFile());
        workspace.write("landing/2.json", "{\"id\":2}");
        workspace.succeeds("--set=out=" + out);

        // As after a crash between the two commits: the sink has the batch, and the pipeline has no record of it.
        FileUtils.deleteDirectory(store.toFile());
        FileUtils.moveDirectory(before.toFile(), store.toFile());
        DeltaLog.clearCache();
        Workspace.Result again = workspace.succeeds("--set=out=" + out);

        assertThat(again.json().at("/flows/0/outputRows").asLong()).isEqualTo(1);
        assertThat(workspace.rows("SELECT id FROM delta.`%s` ORDER BY id".formatted(out)))
                .containsExactly("[1]", "[2]");
    }

    @Test
    void kafkaGetsNewRowsAndChangedTotals() throws IOException {
        workspace.write("src/p.py", """
                from pyspark import pipelines as dp

                @dp.table
                def words():
                    return spark.readStream.schema("word string").json(spark.conf.get("landing"))

                for topic in ("each", "totals"):
                    dp.create_sink(topic, "kafka", {"kafka.bootstrap.servers": spark.conf.get("broker"), "topic": topic})

                @dp.append_flow(target="each")
                def to_each():
                    return spark.readStream.table("words").selectExpr("word AS key", "upper(word) AS value")

                @dp.update_flow(target="totals")
                def to_totals():
                    return spark.readStream.table("words").groupBy("word").count().selectExpr("word AS key", "string(count) AS value")
                """);
        try (Kafka kafka = new Kafka(server)) {
            workspace.write("landing/1.json", "{\"word\":\"tea\"}\n{\"word\":\"jam\"}");
            workspace.succeeds("--set=broker=" + kafka.address());
            workspace.write("landing/2.json", "{\"word\":\"tea\"}");
            workspace.succeeds("--set=broker=" + kafka.address());
            workspace.succeeds("--set=broker=" + kafka.address());

            assertThat(kafka.records("each")).containsExactlyInAnyOrder("tea=TEA", "jam=JAM", "tea=TEA");
            assertThat(kafka.records("totals")).containsExactlyInAnyOrder("tea=1", "jam=1", "tea=2");
        }
    }
}
