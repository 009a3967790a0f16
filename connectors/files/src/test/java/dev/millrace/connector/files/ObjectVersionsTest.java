package dev.millrace.connector.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.connector.files.landing.Checksums;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What ETags and times of objects can and cannot tell. The objects are local files with a store's stamps. */
class ObjectVersionsTest {
    private static final String MD5 = "0123456789abcdef0123456789abcdef";
    private static final long CUT_OVER = Duration.ofDays(100).toMillis();

    @TempDir
    Path folder;

    private final Checksums checksums = new Checksums(StorageSettings.hadoop(Map.of()));

    @Test
    void anotherEtagIsNoChangeIfTheContentIsTheSame() throws IOException {
        LandedFile read = summed(object("1", "one", 1000, "0x8DC0000000000A1"));
        LandedFile again = summed(object("1", "one", 2000, "0x8DC0000000000B2"));
        assertThat(checksums.isSame(read, again)).isTrue();

        LandedFile replaced = summed(object("1", "two", 1000, "0x8DC0000000000C3"));
        assertThat(read.sameStamp(replaced)).isFalse();
        assertThat(checksums.isSame(read, replaced)).isFalse();
    }

    @Test
    void anOlderLedgerHasItsEtagsAndChecksumsInOneField() throws IOException {
        var entry = Json.MAPPER.readValue("""
                {"roots":["s3a://in"],"noted":[],"read":[
                 {"file":{"path":"s3a://in/1","size":3,"modified":7,"checksum":"%s"},"readAt":9},
                 {"file":{"path":"file:/in/2","size":3,"modified":7,"checksum":"1a2b3c4d"},"readAt":9}]}
                """.formatted(MD5), FileLedger.Entry.class);

        assertThat(entry.renamed()).isEmpty();
        assertThat(entry.read().get(0).isCurrent(new LandedFile("s3a://in/1", 3, 7, MD5)))
                .isTrue();
        assertThat(entry.read().get(0).isCurrent(new LandedFile("s3a://in/1", 3, 7, "f".repeat(32))))
                .isFalse();
        assertThat(entry.read().get(1).file().checksum()).isEqualTo("1a2b3c4d");
        assertThat(entry.read().get(1).isCurrent(new LandedFile("file:/in/2", 3, 7, null, null, 8_000L, 1L)))
                .isTrue();
        assertThat(entry.read().get(1).isCurrent(new LandedFile("file:/in/2", 3, 7, null, null, 10_000L, 1L)))
                .isFalse();
    }

    @Test
    void anUploadInPartsThatSpansTheCutOverIsNotPassedOverUnasked() throws IOException {
        List<LandedFile> listed = List.of(
                object("early", "a", CUT_OVER - Duration.ofDays(1).toMillis(), MD5 + "-2"),
                object("single", "a", CUT_OVER - 2000, MD5),
                object("spanning", "a", CUT_OVER - 1000, '"' + MD5 + "-12\""),
                object("later", "a", CUT_OVER + 1000, MD5 + "-2"));

        assertThatThrownBy(() -> passedOver(listed, Map.of())).hasMessageContainingAll("spanning", "multipartAtStart");
        assertThat(passedOver(listed, Map.of("multipartAtStart", "read"))).containsExactlyInAnyOrder("early", "single");
        assertThat(passedOver(listed, Map.of("multipartAtStart", "skip")))
                .containsExactlyInAnyOrder("early", "single", "spanning");
    }

    private List<String> passedOver(List<LandedFile> listed, Map<String, String> options) {
        return new StartFilter(new ReadOptions(options, FileRead.Spelling.READ_FILES, true, true), CUT_OVER)
                .passedOver(() -> listed, checksums).stream()
                        .map(file -> Path.of(file.display()).getFileName().toString())
                        .toList();
    }

    private LandedFile summed(LandedFile file) {
        return checksums.summed(List.of(file)).get(0);
    }

    private LandedFile object(String name, String content, long modified, String etag) throws IOException {
        return new LandedFile(
                "file:" + Files.writeString(folder.resolve(name), content), content.length(), modified, etag);
    }
}
