package dev.millrace.engine.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.engine.model.TableName;
import dev.millrace.report.ProblemException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StorageTest {
    @TempDir
    Path folder;

    private Storage storage() {
        return Storage.at(folder.toString(), new Configuration());
    }

    @ParameterizedTest
    @CsvSource({
        "orders_2, orders_2",
        "order lines, order~20lines",
        "'..', ~2e~2e",
        "../x, ~2e.~2fx",
        "_x, ~5fx",
        "größe, gr~c3~b6~c3~9fe",
        "a%2fb, a~252fb",
        "a~20b, a~7e20b"
    })
    void keepsTheStoredEncoding(String name, String segment) {
        assertThat(Storage.encode(name)).isEqualTo(segment);
    }

    @Test
    void noNameLeavesItsFolderOrSharesOne() {
        var random = new Random(1);
        int[] alphabet = "./\\~%:*?[{ _-a2eé😀\0\n".codePoints().toArray();
        var seen = new HashMap<String, String>();
        Storage storage = storage();
        for (int i = 0; i < 5000; i++) {
            int[] points = random.ints(1 + random.nextInt(4), 0, alphabet.length)
                    .map(at -> alphabet[at])
                    .toArray();
            String name = new String(points, 0, points.length);
            Path table = Path.of(storage.table(new TableName(name, name, name)).toUri())
                    .normalize();

            assertThat(table.getParent().getParent().getParent()).isEqualTo(folder.resolve("tables"));
            assertThat(PathSegments.decode(table.getFileName().toString())).contains(name);
            assertThat(seen.computeIfAbsent(table.toString(), key -> name)).isEqualTo(name);
        }
    }

    @Test
    void aLongPipelineNameIsHashedAndALongTableNameRefused() {
        String name = "a".repeat(252);
        assertThat(Storage.encode(name + "x")).hasSize(240).isNotEqualTo(Storage.encode(name + "y"));
        assertThatThrownBy(() -> storage().table(new TableName("main", "default", name)))
                .hasMessageContaining("too long");
    }

    @Test
    void refusesALaterFormatAndLeavesItAlone() throws IOException {
        Path marker = folder.resolve("millrace.json");
        storage().initialize();
        storage().initialize();
        assertThat(marker).hasContent("{\"formatVersion\":1}");

        Files.writeString(marker, "{\"formatVersion\":2,\"more\":true}");
        assertThatThrownBy(storage()::initialize).hasMessageContaining("has format 2");
        assertThat(marker).content().contains("more");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"formatV", "null"})
    void aDamagedFileIsNotTakenForAMissingOne(String content) throws IOException {
        Files.writeString(folder.resolve("millrace.json"), content);
        assertThatThrownBy(storage()::checkFormat)
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("millrace.json is damaged");
    }

    @Test
    void refusesCredentialsInAUriWithoutRepeatingThem() {
        assertThatThrownBy(() -> Storage.at("s3a://key:hunter2/x@lake/prod", new Configuration()))
                .hasMessageContaining("holds credentials")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aFileThatIsNotPublishedLeavesNothing() throws IOException {
        Storage storage = storage();
        var target = new org.apache.hadoop.fs.Path(storage.root(), "draft");
        try (var file = PendingFile.open(target.getFileSystem(storage.hadoop()), target, false)) {
            file.content().write(new byte[100_000]);
            assertThat(storage.files().list(storage.root())).isEmpty();
        }
        assertThat(folder).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3", "s3a", "abfss", "gs"})
    void shipsTheConnector(String scheme) throws Exception {
        assertThat(FileSystem.getFileSystemClass(scheme, storage().hadoop())
                        .getConstructor()
                        .newInstance())
                .isInstanceOf(FileSystem.class);
    }
}
