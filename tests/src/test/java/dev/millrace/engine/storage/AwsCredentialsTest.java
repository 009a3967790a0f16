package dev.millrace.engine.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.auth.STSClientFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;

/** The SDK loads these providers by name, so only a run shows that their modules are shipped. */
class AwsCredentialsTest {
    private static final String LATER = "2999-01-01T00:00:00Z";

    @Test
    void profilesGetTheirKeysFromSsoAndFromSts(@TempDir Path home) throws IOException {
        Path cache = Files.createDirectories(home.resolve(".aws/sso/cache"));
        Files.writeString(
                cache.resolve(DigestUtils.sha1Hex("work") + ".json"),
                "{\"accessToken\": \"token\", \"expiresAt\": \"%s\"}".formatted(LATER));
        Path config = Files.writeString(
                home.resolve(".aws/config"), """
                [sso-session work]
                sso_region = eu-west-1
                sso_start_url = http://127.0.0.1/start
                [profile sso]
                sso_session = work
                sso_account_id = 111122223333
                sso_role_name = reader
                [profile role]
                role_arn = arn:aws:iam::111122223333:role/lake
                source_profile = sso
                [profile pod]
                role_arn = arn:aws:iam::111122223333:role/lake
                web_identity_token_file = %s
                """.formatted(Files.writeString(home.resolve("token"), "token")));
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", AwsCredentialsTest::serve);
        server.start();
        Map<String, String> environment = Map.of(
                "HOME",
                home.toString(),
                "AWS_CONFIG_FILE",
                config.toString(),
                "AWS_SHARED_CREDENTIALS_FILE",
                home.resolve("none").toString(),
                "AWS_ENDPOINT_URL",
                "http://127.0.0.1:" + server.getAddress().getPort(),
                "AWS_REGION",
                "eu-west-1",
                "AWS_EC2_METADATA_DISABLED",
                "true");
        try (var child = new ChildJvm(Resolving.class, environment, "sso", "role", "pod")) {
            assertThat(child.await("keys: ")).isEqualTo("[Sso, AssumeRole, AssumeRoleWithWebIdentity]");
        } finally {
            server.stop(0);
        }
    }

    @Test
    void hadoopsAssumedRoleTakesAnEndpoint() throws IOException {
        try (var sts = STSClientFactory.builder(
                        new Configuration(), "lake", AnonymousCredentialsProvider.create(), "127.0.0.1:1", "eu-west-1")
                .build()) {
            assertThat(sts.serviceClientConfiguration().endpointOverride().orElseThrow())
                    .hasToString("https://127.0.0.1:1");
        }
    }

    /** Each key is named after the call that gave it. */
    private static void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String action =
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8).replaceFirst("Action=(\\w+).*", "$1");
            String answer = action.isEmpty() ? """
                    {"roleCredentials": {"accessKeyId": "Sso", "secretAccessKey": "s", "sessionToken": "t", "expiration": 32000000000000}}
                    """ : """
                    <%1$sResponse><%1$sResult><Credentials><AccessKeyId>%1$s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
                    <SessionToken>t</SessionToken><Expiration>%2$s</Expiration></Credentials>
                    <AssumedRoleUser><Arn>arn:aws:sts::111122223333:assumed-role/lake/a</Arn></AssumedRoleUser></%1$sResult></%1$sResponse>
                    """.formatted(action, LATER);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(answer.getBytes(UTF_8));
        }
    }

    static final class Resolving {
        private Resolving() {}

        public static void main(String[] profiles) {
            System.out.println("keys: "
                    + Arrays.stream(profiles)
                            .map(name -> ProfileCredentialsProvider.create(name)
                                    .resolveCredentials()
                                    .accessKeyId())
                            .toList());
        }
    }
}
