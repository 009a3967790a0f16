package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.protocol.Json;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scala.Function1;
import scala.Tuple3;
import scala.runtime.BoxedUnit;

/** A user's own connector and Spark extension, in a JVM of its own, since both stay loaded. */
@Tag("integration")
class OwnJarsTest {
    private static final String PIPELINE =
            Path.of("../examples/connector/pipeline.yaml").toAbsolutePath().toString();

    /** It gives the function answer(). */
    public static final class Answer implements Function1<SparkSessionExtensions, BoxedUnit> {
        @Override
        public BoxedUnit apply(SparkSessionExtensions extensions) {
            extensions.injectFunction(new Tuple3<>(
                    new FunctionIdentifier("answer"),
                    new ExpressionInfo("Answer", "answer"),
                    arguments -> new Literal(42, DataTypes.IntegerType)));
            return BoxedUnit.UNIT;
        }
    }

    @Test
    void theExampleIsLoadedFromItsJarAndAnExtensionApplies(@TempDir Path folder) throws Exception {
        Workspace workspace = new Workspace(folder);
        workspace.write("answers.sql", "CREATE MATERIALIZED VIEW answers AS SELECT title, answer() AS n FROM articles");
        workspace.write("news.yaml", Files.readString(Path.of(PIPELINE)).replace("/lake/jars/feed-connector.jar", ""));
        String jar = folder.resolve("feed.jar").toString();
        assertThat(ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(System.out, System.err, "cf", jar, "-C", "../examples/connector/target/classes", "."))
                .isZero();
        HttpServer feed = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        feed.createContext("/", exchange -> {
            List<List<String>> rows =
                    exchange.getRequestURI().getQuery().contains("after") ? List.of() : List.of(List.of("Flood"));
            exchange.sendResponseHeaders(200, 0);
            Json.MAPPER.writeValue(
                    exchange.getResponseBody(), Map.of("fields", List.of("title"), "rows", rows, "next", "1"));
        });
        feed.start();
        try {
            Path output = folder.resolve("output");
            int code = workspace
                    .inOwnJvm(List.of(
                            "run",
                            "news.yaml",
                            "answers.sql",
                            "--storage=store",
                            "--jar=" + jar,
                            "--set=url=http://127.0.0.1:" + feed.getAddress().getPort(),
                            "--set=spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension, "
                                    + Answer.class.getName()))
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start()
                    .waitFor();
            assertThat(code).as(Files.readString(output)).isZero();
            assertThat(Files.readString(output)).doesNotContain("has no effect");
        } finally {
            feed.stop(0);
        }
        assertThat(workspace.rows("SELECT * FROM answers")).containsExactly("[\"Flood\",42]");
    }

    @Test
    void aConnectorOrAnExtensionThatNoJarHasIsNamed(@TempDir Path folder) throws Exception {
        Workspace workspace = new Workspace(folder);
        workspace.write(
                "src/news.yaml", Files.readString(Path.of(PIPELINE)).replace("/lake/jars/feed-connector.jar", ""));
        assertThat(workspace.run().all())
                .contains("Flow/articles", "There is no connector for feed", "spec.compute.jars");
        assertThat(Workspace.launch("validate", PIPELINE, "--syntax-only")
                        .await()
                        .code())
                .isZero();

        workspace.write("src/news.yaml", "");
        workspace.write("src/one.sql", "CREATE MATERIALIZED VIEW one AS SELECT 1 AS n");
        assertThat(workspace
                        .start("validate", "--set=spark.sql.extensions=com.example.Missing")
                        .await()
                        .all())
                .contains("com.example.Missing, which no jar has");
    }
}
