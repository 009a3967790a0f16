package dev.millrace.connector.files.landing;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdOutputStream;
import dev.millrace.connector.files.landing.FileEnding.State;
import dev.millrace.connector.files.options.FileRead;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.engine.storage.StorageSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files are taken to be in the making, and how they are opened. None of it needs Spark. */
class FileEndingTest {
    private static final Configuration HADOOP = StorageSettings.hadoop(Map.of());

    @TempDir
    Path folder;

    /** A ¶ is a line break, and a ^ marks the end of the whole lines of a file that is cut. */
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            csv => a,b¶1,2¶ => WHOLE
            csv => a,b¶1,2¶3,4 => OPEN_LINE
            csv => a,b¶1,2¶3, => OPEN_LINE
            csv => a,b,c¶1,2,3¶^4,5 => CUT
            csv => Title¶¶a;b;c¶1,5;2;3¶^4,5;5 => CUT
            csv => a,b,c¶1,2¶3 => OPEN_LINE
            csv => a,b¶^1,"x¶y => CUT
            csv => a,b¶^1,"x¶ => CUT
            csv => a,b¶1,"x¶"¶2,5" disk¶ => WHOLE
            csv => a,b¶^1,"say ""hi"" => CUT
            csv => a,b¶1,"x,¶""y""\" => OPEN_LINE
            csv => a,b¶1,5" disk¶2,"" => OPEN_LINE
            csv => a,b¶1,"C:\\" => OPEN_LINE
            csv => id,amo => CUT
            json => {"a":1}¶{"a":2} => WHOLE
            json => {"a":1}¶^{"a":2 => CUT
            json => {"a":1}¶^{"a":tr => CUT
            json => {"a":1}¶^{"a":"x => CUT
            json => {"a":1}¶{"a":¶ => WHOLE
            json => {"a":1}¶rubbish => WHOLE
            json => [{"a":1},¶{"a":2}¶ => CUT
            json => [¶{"a":1}¶] => WHOLE
            json => {¶"a":{"b":1}¶ => CUT
            json => {¶"a":{"b":1}¶} => WHOLE
            xml => <?xml version="1.0"?><!-- <x> --><all n="1"><row/></all> => WHOLE
            xml => <all><row><a>1</a></row>¶ => CUT
            xml => <?xml version="1.0"?>¶<al => CUT
            xml => <row a="1"/>¶ => WHOLE
            text => one¶two => OPEN_LINE
            parquet => PA => CUT
            parquet => PAR1.......... => CUT
            parquet => PAR1......PAR1 => WHOLE
            parquet => something else => UNKNOWN
            orc => ORC....... => CUT
            orc => ORC....ORC. => WHOLE
            """)
    void theEndOfAFileShowsWhetherItIsCut(String format, String content, State state) throws IOException {
        LandedFile file =
                land("file", content.replace("¶", "\n").replace("^", "").getBytes(UTF_8));
        assertThat(ending(file, format)).isEqualTo(new FileEnding(state, Math.max(0, content.indexOf('^'))));
    }

    @Test
    void largeFilesAndWideCharactersAreClassifiedByTheirEnds() throws IOException {
        String lines = "a,b,c\n" + "1,2,3\n".repeat(50_000);
        assertThat(ending(land("1", (lines + "4,5").getBytes(UTF_8)), "csv"))
                .isEqualTo(new FileEnding(State.CUT, lines.length()));
        assertThat(ending(land("2", (lines + "4,5").getBytes(UTF_16)), "csv")).isEqualTo(FileEnding.CUT);
        assertThat(ending(land("3", lines.getBytes(UTF_16)), "csv")).isEqualTo(FileEnding.WHOLE);
        String notes = "a,b\n" + "1,\"one\ntwo\n\"\n".repeat(20_000);
        for (int padding = 0; padding < 13; padding++) {
            String whole = " ".repeat(padding) + notes;
            assertThat(ending(land("5", whole.getBytes(UTF_8)), "csv")).isEqualTo(FileEnding.WHOLE);
            assertThat(ending(land("5", (whole + "2,\"one\n").getBytes(UTF_8)), "csv"))
                    .isEqualTo(new FileEnding(State.CUT, whole.length()));
        }
        assertThat(ending(land("4", Arrays.copyOf("one\né".getBytes(UTF_8), 5)), "text"))
                .isEqualTo(new FileEnding(State.CUT, 4));
    }

    @Test
    void avroIsWholeOnlyAtTheEndOfABlock() throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataFileWriter<Object>(new GenericDatumWriter<>())) {
            out.create(SchemaBuilder.builder().stringType(), bytes).append("row");
        }
        assertThat(ending(land("1", bytes.toByteArray()), "avro")).isEqualTo(FileEnding.WHOLE);
        for (int size : List.of(2, 10, bytes.size() - 18, bytes.size() - 1)) {
            assertThat(ending(land("1", Arrays.copyOf(bytes.toByteArray(), size)), "avro"))
                    .isEqualTo(FileEnding.CUT);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"gz", "bz2", "zst", "deflate", "snappy", "lz4", "frames.lz4"})
    void compressedFilesAreReadWholeAndNoticedWhenCut(String extension) throws IOException {
        String text = "one\ntwo\n".repeat(20);
        var bytes = new ByteArrayOutputStream();
        try (OutputStream out = switch (extension) {
            case "zst" -> new ZstdOutputStream(bytes);
            case "frames.lz4" -> new FramedLZ4CompressorOutputStream(bytes);
            default ->
                new CompressionCodecFactory(HADOOP)
                        .getCodec(new org.apache.hadoop.fs.Path("1." + extension))
                        .createOutputStream(bytes);
        }) {
            out.write(text.getBytes(UTF_8));
        }
        assertThat(content(land("1." + extension, bytes.toByteArray()), Map.of("format", "text")))
                .isEqualTo(text);
        assertThat(ending(land("2." + extension, Arrays.copyOf(bytes.toByteArray(), bytes.size() - 6)), "text"))
                .isEqualTo(FileEnding.CUT);
    }

    @Test
    void theOptionCompressionBeatsTheName() throws IOException {
        LandedFile packed = land("delivery", Zstd.compress("one\n".getBytes(UTF_8)));
        LandedFile plain = land("1.txt.gz", "one\n".getBytes(UTF_8));

        assertThat(content(packed, Map.of("format", "text", "compression", "zstd")))
                .isEqualTo("one\n");
        assertThat(content(plain, Map.of("format", "text", "compression", "none")))
                .isEqualTo("one\n");
        assertThatThrownBy(() -> content(packed, Map.of("format", "text", "compression", "gzip")))
                .hasMessageContaining("compressed with zstd");
        assertThatThrownBy(() -> content(land("1.csv", new byte[] {'P', 'K', 3, 4, 0}), Map.of("format", "csv")))
                .hasMessageContaining("ZIP");
    }

    @Test
    void aFileWaitsOnlyWhileItIsRecentAndShowsThatItIsUnfinished() throws IOException {
        LandedFile cut = land("cut", "a,b\n1,2\n3".getBytes(UTF_8));
        LandedFile open = land("open", "a,b\n1,2".getBytes(UTF_8));
        LandedFile growing = land("growing", "a,b\n1,2".getBytes(UTF_8));
        Files.writeString(folder.resolve("growing"), "a,b\n1,20");
        Files.setLastModifiedTime(Files.copy(folder.resolve("cut"), folder.resolve("old")), FileTime.fromMillis(0));

        assertThat(new PartialFiles(options(Map.of("format", "csv")), HADOOP)
                        .among(
                                List.of(cut, open, growing, listed("old")),
                                System.currentTimeMillis(),
                                false,
                                file -> false))
                .isEqualTo(Map.of(cut, Optional.of(cut.upTo(8)), growing, Optional.empty()));
        assertThat(new PartialFiles(options(Map.of("format", "csv")), HADOOP)
                        .among(List.of(listed("old")), 1000, false, file -> false))
                .as("at the end of a long backlog, a file is as recent as it was when it was listed")
                .hasSize(1);
        LandedFile quoted = land("quoted", "a,b\n1,2\n3,\"first line\n".getBytes(UTF_8));
        assertThat(FileEnding.of(quoted, options(Map.of("format", "csv", "multiLine", "false")), HADOOP))
                .isEqualTo(FileEnding.WHOLE);
    }

    @Test
    void temporaryNamesAreLeftOutUnlessTheyAreAskedFor() throws IOException {
        for (String name : List.of("part-1.csv", "part-2.csv.part", "3.TMP", "4.csv._COPYING_", "~$5.csv", "6.csv~")) {
            land(name, new byte[] {'a'});
        }
        assertThat(names("", Map.of())).containsExactly("part-1.csv");
        assertThat(names("/part-*", Map.of())).containsExactly("part-1.csv");
        assertThat(names("/*.{csv,part}", Map.of())).containsExactly("part-1.csv", "part-2.csv.part");
        assertThat(names("", Map.of("pathGlobFilter", "*.TMP"))).containsExactly("3.TMP");
        assertThat(names("/3.TMP", Map.of())).containsExactly("3.TMP");
        assertThat(new LandingZone(folder.toString(), options(Map.of()), HADOOP)
                        .listing()
                        .uploads())
                .hasSize(3);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            1.json.tmp.4711, 1.json
            1.json.tmp4711, 1.json
            1.json.tmp-0b9c-4e1f, 1.json
            2.json.6eF2a9Bc, 2.json
            orders.csv.20260131,
            orders.csv.6ef2a9bc,
            orders.6eF2a9Bc,
            orders.csv.part.1,
            oven.temp.20260131,
            orders.tmp.bz2,
            """)
    void aNumberAtTheEndOfANameSeldomMarksAnUpload(String name, @Nullable String finished) {
        assertThat(TemporaryNames.finished(name)).isEqualTo(Optional.ofNullable(finished));
    }

    private List<String> names(String below, Map<String, String> options) {
        return new LandingZone(folder + below, options(options), HADOOP)
                .list().stream()
                        .map(file -> Path.of(file.display()).getFileName().toString())
                        .sorted()
                        .toList();
    }

    private static String content(LandedFile file, Map<String, String> options) throws IOException {
        try (InputStream in = FileBytes.content(file.path(), file.size(), options(options), HADOOP)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    private static FileEnding ending(LandedFile file, String format) {
        return FileEnding.of(file, options(Map.of("format", format)), HADOOP);
    }

    private static ReadOptions options(Map<String, String> values) {
        return new ReadOptions(values, FileRead.Spelling.READ_FILES, true, true);
    }

    private LandedFile land(String name, byte[] content) throws IOException {
        Files.write(folder.resolve(name), content);
        return listed(name);
    }

    private LandedFile listed(String name) throws IOException {
        Path file = folder.resolve(name);
        return new LandedFile(
                "file:" + file,
                Files.size(file),
                Files.getLastModifiedTime(file).toMillis(),
                null);
    }
}
