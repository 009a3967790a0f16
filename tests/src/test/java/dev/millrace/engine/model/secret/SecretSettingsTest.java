package dev.millrace.engine.model.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.language.sql.Parameters;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.report.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretSettingsTest {
    private static final String REFERENCE = "{{secrets/shop/key}}";
    private static final Place PLACE = Place.of("p.sql");

    @TempDir
    Path folder;

    @BeforeEach
    void writeSecret() throws IOException {
        Files.writeString(Files.createDirectory(folder.resolve("shop")).resolve("key"), "0pen-5esame\n");
    }

    @Test
    void sparkStartsWithTheSecretAndIsToldToHideIt() {
        Map<String, String> start = SparkSettings.forStart(with("spark.shop.login"));

        assertThat(start).containsEntry("spark.shop.login", "0pen-5esame");
        assertThat(Pattern.compile(start.getOrDefault("spark.redaction.regex", ""))
                        .asPredicate())
                .accepts("spark.shop.login", "spark.password")
                .rejects("spark.shop.name");
    }

    @Test
    void hadoopGetsTheSecretWithoutSpark() {
        assertThat(StorageSettings.hadoop(with("spark.hadoop.fs.s3a.secret.key"))
                        .get("fs.s3a.secret.key"))
                .isEqualTo("0pen-5esame");
    }

    @Test
    void aFileSystemsKeyNeedsNoPrefix() {
        String key = "fs.azure.account.key.lake";

        assertThat(StorageSettings.hadoop(with(key)).get(key)).isEqualTo("0pen-5esame");
        assertThat(SparkSettings.forStart(with(key))).containsEntry("spark.hadoop." + key, "0pen-5esame");
    }

    @Test
    void aDigestGetsNothingOfASecretsValue() {
        String filled = new Secrets(folder).fill("<" + REFERENCE + ">");

        assertThat(SecretVersions.withVersions(SecretVersions.asReferences(filled)))
                .isEqualTo("<" + REFERENCE + "> "
                        + new Secrets(folder).versions(REFERENCE).get(0));
    }

    @Test
    void aSettingThatDeltaStoresTakesNoSecret() {
        assertThatThrownBy(() -> Secrets.forSpark(with("spark.databricks.delta.properties.defaults.note")))
                .hasMessageContaining("its value is stored");
    }

    @Test
    void onlyAnOptionOrAQuotedParameterOfAQueryKeepsTheReference() {
        Parameters parameters = new Parameters(with("key"), null);

        assertThat(parameters.fillOption("${key}", PLACE)).isEqualTo(REFERENCE);
        assertThat(parameters.fillQuery(Snippet.of("SELECT '${key}'", PLACE)).text())
                .contains(REFERENCE);
        assertThatThrownBy(() -> parameters.fill("/in/${key}", PLACE)).hasMessageContaining("refers to a secret");
        assertThatThrownBy(() -> parameters.fill(Snippet.of("INSERT INTO t VALUES ('${key}')", PLACE)))
                .hasMessageContaining("refers to a secret");
    }

    private Map<String, String> with(String key) {
        return Map.of(Secrets.FOLDER, folder.toString(), key, REFERENCE);
    }
}
