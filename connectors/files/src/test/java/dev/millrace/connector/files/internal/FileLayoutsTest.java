package dev.millrace.connector.files.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** However a table was saved, it gives the rows of a clean file, or a message that names the option. */
class FileLayoutsTest {
    private static final StructType COLUMNS = StructType.fromDDL("id INT, town STRING");
    private static final List<String> CLEAN = List.of("1|Graz", "2|Köln");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id;town\n1;Graz\n2;Köln\n",
                "ID\tTown\r\n1\tGraz\r\n2\tKöln",
                "id|town\r1|Graz\r2|Köln\r",
                "\"id\";\"town\"\n\"1\";\"Graz\"\n\"2\";\"Köln\"\n",
                "id, town\n1, \"Graz\"\n2, Köln\n",
                "\uFEFFsep=;\r\nid;town\r\n1;Graz\r\n2;Köln\r\n",
                "sep=:\nid:town\n1:Graz\n2:Köln\n",
                "Branches\nid,town\n1,Graz\n2,Köln\n",
                "Branches;\n;\nid;town\n1;Graz\n2;Köln\n",
                "Branches, as of March\n\nid,town\n1,Graz\n2,Köln\n",
                "Branches, as of March\nid,town\n1,Graz\n2,Köln\n",
                "Exported:,2026-03-01\n\nid,town\n1,Graz\n2,Köln\n",
                "Exported:,2026-03-01\nBy:,Ann\nid,town\n1,Graz\n2,Köln\n",
                "Branches, as of March\nAnn, Sales\nid;town\n1;Graz\n2;Köln\n",
                "# Exported: 2026-03-01\n# Source: tills\nid\ttown\n1\tGraz\n2\tKöln\n",
                "2026-03-01\nid,town\n1,Graz\n2,Köln\n"
            })
    void csvIsReadAsItWasSaved(String text) throws IOException {
        TextFile file = TextFile.of(folder, "csv", text);
        assertThat(file.columnsAfter(COLUMNS)).isEqualTo(COLUMNS);
        assertThat(file.rows(COLUMNS)).isEqualTo(CLEAN);
        assertThat(TextFile.of(folder, "csv", text, "schema=id INT, town STRING")
                        .rows())
                .isEqualTo(CLEAN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "[\n  {\n    \"id\": 1,\n    \"town\": \"Graz\"\n  },\n  {\"id\": 2, \"town\": \"Köln\"}\n]\n",
                "[{\"id\":1,\"town\":\"Graz\"},\n{\"id\":2,\"town\":\"Köln\"}]",
                "\n{\"id\":1,\n\"town\":\"Graz\"}\n{\"id\":2,\n\"town\":\"Köln\"}\n",
                "{\"ID\":1,\"Town\":\"Graz\"}\n{\"Id\":2,\"TOWN\":\"Köln\"}\n"
            })
    void jsonIsReadAsItWasSaved(String text) throws IOException {
        assertThat(TextFile.of(folder, "json", text).rows(COLUMNS)).isEqualTo(CLEAN);
    }

    @Test
    void aNameInAnotherCaseGivesWayToTheColumnsOwn() throws IOException {
        assertThat(TextFile.of(folder, "json", "{\"ID\":7,\"id\":1,\"Town\":\"Graz\"}")
                        .rows(COLUMNS))
                .containsExactly("1|Graz {\"ID\":7}");
        assertThat(TextFile.of(folder, "xml", "<r><ID>7</ID><id>1</id><Town>Graz</Town></r>", "rowTag=r")
                        .rows(COLUMNS))
                .containsExactly("1|Graz {\"ID\":\"7\"}");
    }

    @Test
    void aMalformedFirstLineLeavesJsonInLines() throws IOException {
        assertThat(TextFile.of(folder, "json", "{\"id\":\n{\"id\":2}\n{\"id\":3}\n")
                        .rows(COLUMNS))
                .containsExactly("null|null malformed", "2|null", "3|null");
    }

    @Test
    void separatorsInTheTextOfCellsAreNotTakenForTheFiles() throws IOException {
        assertThat(csv("id,tags\n1,a|b|c\n2,d|e|f\n").rows()).containsExactly("1|a|b|c", "2|d|e|f");
        assertThat(csv("id;price\n1;1,5\n2\n3;2,5\nSource: Ann, Bob\n")
                        .columns()
                        .fieldNames())
                .containsExactly("id", "price");
        assertThat(csv("id;price, net;town\n1;1,5;Graz\n").rows()).containsExactly("1|1,5|Graz");
        assertThat(csv("note\nthis; that\nother\n").rows()).containsExactly("this; that", "other");
        assertThat(csv("1;Graz\n2;Köln\n", "header=false").rows()).isEqualTo(CLEAN);
    }

    @Test
    void aLineBreakInACellStaysAsWritten() throws IOException {
        assertThat(csv("id;note\r\n1;\"a\r\nb\nc\rd\"\r\n2;\"\n\n\"\"e\"\"\"\r\n")
                        .rows())
                .containsExactly("1|a\r\nb\nc\rd", "2|\n\n\"e\"");
    }

    @Test
    void whatCanBeReadInTwoWaysNamesTheOptionThatIsThenObeyed() throws IOException {
        String twoSeparators = "item;price, net\nTea;1,5\n";
        assertThatThrownBy(csv(twoSeparators)::rows).hasMessageContainingAll("',' or ';'", "sep");
        assertThat(csv(twoSeparators, "sep=;").rows()).containsExactly("Tea|1,5");
        assertThat(csv("id;town\n1;Graz\n", "sep=,").rows()).containsExactly("1;Graz");

        String maybeTitle = "id,name\na,Smith,John\nb,Doe,Jane\n";
        assertThatThrownBy(csv(maybeTitle)::rows).hasMessageContainingAll("title", "skipRows => 1");
        assertThat(csv(maybeTitle, "skipRows=0").rows()).hasSize(2);

        String strayQuote = "id,town\n1,\"Graz\n2,\"Köln\"\n";
        assertThatThrownBy(csv(strayQuote)::rows).hasMessageContainingAll("line 2", "multiLine");
        assertThat(csv(strayQuote, "multiLine=false").rows()).containsExactly("null|null malformed", "2|Köln");
    }

    @Test
    void aTitleAsWideAsItsTableIsPassedOverOrStops() throws IOException {
        assertThat(csv("Branches, as of March\n\nid,town\nA2,Linz\n").rows()).containsExactly("A2|Linz");
        for (String text : List.of(
                "Branches, as of March\nid,town\nA2,Linz\n",
                "Branches, March\nid,town\n2,Linz\n",
                "Exported,2026-03-01\nid,town\n2,Linz\n",
                "Report,Sales\n\nid,town\n2,Linz\n")) {
            assertThatThrownBy(csv(text)::rows).as(text).hasMessageContainingAll("title", "skipRows");
        }
        for (String text : List.of(
                "name,age\nAnn,n/a\nBob,31\nCy,4\n",
                "name, town\nAnn,Graz\nBob,Linz\nCy,Bern\n",
                "name, date of birth\nAnn, n/a\nBob, 1990-01-31\nCy, n/a\n",
                "name,age\nAnn,31\n\nBob,n/a\nCy,4\n",
                "town,2025\nGraz,4\nLinz,n/a\nBern,5\n",
                "town,code,2024,2025\nGraz,G,n/a,n/a\nLinz,L,4,5\nBern,B,6,7\n",
                "Name:,Town:\n\nAnn,Graz\nBob,Linz\nCy,Bern\n")) {
            assertThat(csv(text).rows()).as(text).hasSize(3);
        }
    }

    @Test
    void aBackslashEscapesOnlyWhereDoublingLeavesTheQuotesOutOfOrder() throws IOException {
        String text = """
                id,v
                1,"//server/share/"
                2,"//a ""b"" c"
                3,"5/", black"
                4,"say /"hi/" //"
                5,"//a"b"
                """.replace('/', '\\');
        assertThat(csv(text).rows())
                .map(row -> row.replace('\\', '/'))
                .containsExactly(
                        "1|//server/share/", "2|//a \"b\" c", "3|5\", black", "4|say \"hi\" /", "5|\"//a\"b\"");
        assertThat(csv("v\n\"a\\\\b\"\n", "escape=\\").rows()).containsExactly("a\\b");
    }

    @Test
    void aSchemaRenamesAColumnOnlyIfAnOptionSaysSo() throws IOException {
        String schema = "schema=id INT, net_amount INT";
        String other = "id,discount\n1,5\n";
        assertThatThrownBy(csv(other, schema)::rows).hasMessageContainingAll("discount", "net_amount", "enforceSchema");
        assertThat(csv(other, schema, "enforceSchema=true").rows()).containsExactly("1|5");
        assertThat(csv(other, schema, "header=true").rows()).containsExactly("1|5");
        assertThat(csv(other, schema, "rescuedDataColumn=extra").rows()).containsExactly("1|null {\"discount\":\"5\"}");
        assertThat(csv("id,Net Amount\n1,5\n", schema).rows()).containsExactly("1|5");
    }

    @Test
    void aRowWithANoteBesideTheTableIsNotTakenForTheHeader() throws IOException {
        String noted = "name,city,\nAnn,Oslo,\nBob,Rome,call back\nCy,Bern,\n";
        assertThat(csv(noted).rows()).hasSize(3);
        assertThat(csv(noted.replace("\n", "\n\n")).rows()).hasSize(3);
        assertThatThrownBy(csv("name,age,\nAnn,n/a,vip\nBob,31,\n")::rows).hasMessageContaining("skipRows => 0");
    }

    @Test
    void aRecordOverTheLimitIsRefused() throws IOException {
        String big = "x".repeat(200_000);
        String limit = "maxBytesPerRecord=100k";
        for (TextFile file : List.of(
                TextFile.of(folder, "json", "{\"a\":\"" + big + "\"}\n", limit),
                TextFile.of(folder, "json", "{\"a\":1}\n{\"a\":\"" + big + "\"}\n", limit),
                TextFile.of(folder, "json", "[\n{\"a\":\"" + big + "\"}]\n", limit),
                csv("a\n" + big + "\n", limit),
                csv("a\n\"" + ("x".repeat(1000) + "\n").repeat(200) + "\"\n", limit),
                TextFile.of(folder, "xml", "<r>" + "<a>x</a>".repeat(25_000) + "</r>", "rowTag=r", limit),
                TextFile.of(folder, "text", big, limit),
                TextFile.of(folder, "text", big, "wholeText=true", limit))) {
            assertThatThrownBy(file::rows).hasMessageContainingAll("limit of 102400 bytes", "maxBytesPerRecord");
        }
        assertThat(TextFile.of(folder, "json", "[" + "{\"a\":1},".repeat(25_000) + "{\"a\":1}]", limit)
                        .rows())
                .hasSize(25_001);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\r\n", "~"})
    void slicesHaveEachLineOnceWhereverTheyAreCut(String separator) throws IOException {
        var random = new Random(2);
        String text = Stream.generate(
                        () -> List.of("a", "bc", "\n", "\r", "\r\n", "~").get(random.nextInt(6)))
                .limit(60)
                .collect(Collectors.joining("", "ab", "z"));
        String[] options = separator.isEmpty() ? new String[0] : new String[] {"lineSep=" + separator};
        TextFile file = TextFile.of(folder, "text", text, options);
        for (int size = 1; size < 12; size++) {
            var lines = new ArrayList<String>();
            for (int start = 0; start < text.length(); start += size) {
                FileSlice slice = file.slice().cut(start, Math.min(size, text.length() - start));
                lines.addAll(new TextFile(slice, file.options()).rows());
            }
            assertThat(lines).containsExactly(text.split(separator.isEmpty() ? "\r\n|[\r\n]" : separator, -1));
        }
    }

    private TextFile csv(String text, String... options) throws IOException {
        return TextFile.of(folder, "csv", text, options);
    }
}
