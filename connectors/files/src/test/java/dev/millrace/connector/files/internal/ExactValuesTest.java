package dev.millrace.connector.files.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.connector.files.options.ReadOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Neither an inferred type nor a declared one changes a value of CSV, XML or JSON. */
class ExactValuesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            02139 & 10115                   # string         # 02139 & 10115
            12E345                          # string         # 12E345
            12E3 & 7                        # string         # 12E3 & 7
            1e999                           # string         # 1e999
            18,25 & 7.5                     # string         # 18,25 & 7.5
            1,234                           # string         # 1,234
            +4915112345678                  # string         # +4915112345678
            0x1p3 & 1.5                     # string         # 0x1p3 & 1.5
            １２                             # string         # １２
            31.01.2026                      # string         # 31.01.2026
            2026-01-31 10:00:00.123456789   # string         # 2026-01-31 10:00:00.123456789
            1234567890123456789012345678901234567890 # string # 1234567890123456789012345678901234567890
            12345678901234567890 & 1        # decimal(20,0)  # 12345678901234567890 & 1
            9007199254740993 & 0.5          # decimal(17,1)  # 9007199254740993.0 & 0.5
            1234567890123456.78             # decimal(18,2)  # 1234567890123456.78
            0 & -3 & 9007199254740993       # bigint         # 0 & -3 & 9007199254740993
            0.30000000000000004 & 1.5E3 & 1e-5 & 1e3 & NaN # double # 0.30000000000000004 & 1500.0 & 1.0E-5 & 1000.0 & NaN
            2026-01-31 & 1.2.2026           # date           # 2026-01-31 & 2026-02-01
            2026-01-31 & 2026-02-01T08:00:00Z # timestamp      # 2026-01-31 00:00:00 & 2026-02-01 08:00:00
            """)
    void textIsInferredAsATypeThatHoldsIt(String values, String type, String expected) throws IOException {
        for (TextFile file : List.of(csv(values), xml(values))) {
            assertThat(file.columns().simpleString()).isEqualTo("struct<v:" + type + ">");
            assertThat(file.rows()).containsExactly(expected.split(" & "));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            9007199254740993 & 0.5        # decimal(17,1)        # 9007199254740993.0 & 0.5
            0.5 & 0.10000000000000000001  # decimal(21,20)       # 0.50000000000000000000 & 0.10000000000000000001
            1e999 & 1                     # string               # 1e999 & 1
            [1, 0.10000000000000000001]   # array<decimal(21,20)> # [1.00000000000000000000, 0.10000000000000000001]
            {} & 5 & [] & ""              # bigint               # null & 5 & null & null
            {} & null & {"a":{}} & []     # void                 # null & null & null & null
            {"a":1,"b":{}}                # struct<a:bigint,b:void> # {1, null}
            [{"a":1,"b":null,"c":[]}]     # array<struct<a:bigint>> # [{1}]
            [null] & []                   # array<string>        # [null] & []
            """)
    void jsonIsInferredAsATypeThatHoldsIt(String values, String type, String expected) throws IOException {
        TextFile file = json(values);
        assertThat(file.columns().simpleString()).isEqualTo("struct<v:" + type + ">");
        assertThat(file.rows()).containsExactly(expected.split(" & "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            INT           # 5000000000           # bigint        # 5000000000
            INT           # 10.5 & n/a           # double        # 10.5 & null {"v":"n/a"}
            INT           # 12.0                 # int           # 12
            INT           # 02139                # int           # null {"v":"02139"}
            INT           # 0.5 & 9007199254740993 # decimal(17,1) # 0.5 & 9007199254740993.0
            BIGINT        # 10.5                 # decimal(21,1) # 10.5
            BIGINT        # 123456789012345678901 # decimal(21,0) # 123456789012345678901
            DECIMAL(21,1) # 10.25                # decimal(22,2) # 10.25
            DOUBLE        # 9007199254740993     # double        # null {"v":"9007199254740993"}
            DATE          # 2026-01-31 00:00:00  # date          # 2026-01-31
            DATE          # 2026-01-31 10:00:00+01:00 & 2026-02-01 # timestamp_ntz # 2026-01-31 09:00:00 & 2026-02-01 00:00:00
            VOID          # 2026-01-31           # date          # 2026-01-31
            """)
    void anInferredColumnWidensOrRescues(String before, String values, String type, String expected)
            throws IOException {
        // XML has no INT columns.
        for (TextFile file : before.equals("INT") ? List.of(csv(values)) : List.of(csv(values), xml(values))) {
            StructType columns = file.columnsAfter(StructType.fromDDL("v " + before));
            assertThat(columns.simpleString()).isEqualTo("struct<v:" + type + ">");
            assertThat(file.rows(columns)).containsExactly(expected.split(" & "));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            INT          # 19.99                 #
            INT          # 19.0                  # 19
            TINYINT      # 200                   #
            DECIMAL(5,2) # 19.999                #
            DECIMAL(5,2) # 1000                  #
            DECIMAL(5,2) # 19.9900               # 19.99
            DOUBLE       # 9007199254740993      #
            DOUBLE       # 1.0e999               #
            DOUBLE       # 3.14159265358979323846 # 3.141592653589793
            FLOAT        # 16777217              #
            DATE         # "2026-01-31 10:00:00" #
            DATE         # "46053"               #
            DATE         # "2026-02-30"          #
            DATE         # "2026-01-31T00:00:00Z" # 2026-01-31
            DATE         # "31.01.2026"          # 2026-01-31
            DATE         # "2026/01/31"          # 2026-01-31
            DATE         # "20260131"            # 2026-01-31
            DATE         # "1/31/2026"           # 2026-01-31
            DATE         # "31-Jan-2026"         # 2026-01-31
            DATE         # "January 31, 2026"    # 2026-01-31
            TIMESTAMP    # "09:30"               #
            TIMESTAMP    # "1/31/2026 12:05 AM"  # 2026-01-31 00:05:00
            TIMESTAMP    # "31.01.2026 8:00:01"  # 2026-01-31 08:00:01
            """)
    void aDeclaredTypeTakesAValueWholeOrNotAtAll(String type, String value, String expected) throws IOException {
        String text = value.replace("\"", "");
        for (String option : List.of("schema=v " + type, "schemaHints=v " + type)) {
            for (TextFile file : List.of(csv(text, option), xml(text, option), json(value, option))) {
                String rescued = file.options().is("format", "json") ? value : '"' + text + '"';
                assertThat(file.rows()).containsExactly(expected == null ? "null {\"v\":" + rescued + "}" : expected);
            }
        }
    }

    @Test
    void aHintLeavesTheFieldsBesideItInferred() throws IOException {
        TextFile file = xml("<n>007</n><zip>02139</zip>", "schemaHints=v.n INT");
        assertThat(file.rows(StructType.fromDDL("v STRUCT<n INT, zip BIGINT>")))
                .containsExactly("{7, null} {\"v\":{\"zip\":\"02139\"}}");
    }

    @Test
    void anAmbiguousDateIsSettledByItsFileOrAnOptionOrElseStops() throws IOException {
        String date = "schemaHints=v DATE";
        assertThat(csv("03/04/2026 & 31/01/2026", date).rows()).containsExactly("2026-04-03", "2026-01-31");
        assertThat(json("\"03\\/04\\/2026\" & \"01\\/31\\/2026\"", date).rows())
                .containsExactly("2026-03-04", "2026-01-31");
        assertThat(xml("03/04/2026", date, "locale=en-GB").rows()).containsExactly("2026-04-03");
        assertThat(csv("03/04/2026 & 31.01.2026", date, "dateFormat=MM/dd/yyyy").rows())
                .containsExactly("2026-03-04", "null {\"v\":\"31.01.2026\"}");
        for (TextFile file : List.of(
                csv("03/04/2026", date),
                csv("03/04/2026 & 31/01/2026 & 01/31/2026", date),
                csv("31.01.26", date),
                xml("03/04/2026", date),
                json("\"2026-01-31\" & \"03/04/2026\"", date))) {
            assertThatThrownBy(file::rows)
                    .hasMessageContainingAll("column v", "ambiguous", "dateFormat")
                    .hasMessageMatching("(?s).*In (line|row element) \\d.*")
                    .hasMessageNotContaining("2026");
        }
    }

    @Test
    void anAmbiguousNumberIsSettledByItsFileOrAnOptionOrElseStops() throws IOException {
        StructType columns = StructType.fromDDL("id INT, v DOUBLE");
        assertThat(semicolons("18,25 & 1.234,5 & 1,234").rows(columns))
                .containsExactly("1|18.25", "1|1234.5", "1|1.234");
        assertThat(semicolons("1,234 & 0.5 & 1.234").rows(columns)).containsExactly("1|1234.0", "1|0.5", "1|1.234");
        assertThat(semicolons("1.234 & 1,234", "locale=de-DE").rows()).containsExactly("1|1234.0", "1|1.234");
        for (TextFile file :
                List.of(semicolons("1,234"), semicolons("1.234 & 18,25"), semicolons("1.234 & 18,25 & 2.1"))) {
            assertThatThrownBy(() -> file.rows(columns)).hasMessageContainingAll("line 2", "ambiguous", "locale");
        }
    }

    @Test
    void aNumberIsSettledByItsOwnColumn() throws IOException {
        String hint = "schemaHints=v DECIMAL(9,3)";
        for (TextFile file : besideVersion("18,25 & 1,250", hint)) {
            assertThat(file.rows(StructType.fromDDL("v DECIMAL(9,3), w STRING")))
                    .containsExactly("18.250|2.1", "1.250|2.1");
        }
        for (String values : List.of("1,250", "18,25 & 1.250")) {
            for (TextFile file : besideVersion(values, hint)) {
                assertThatThrownBy(file::rows).hasMessageContainingAll("column v", "ambiguous", "locale");
            }
        }
        assertThat(TextFile.of(folder, "csv", "v;w\n1,250;18,25\n", hint).rows())
                .containsExactly("1.250|18,25");
    }

    @Test
    void aDateIsSettledByItsOwnColumnOrElseByTheOthers() throws IOException {
        String schema = "schema=v DATE, w DATE";
        assertThat(TextFile.of(folder, "csv", "v,w\n03/04/2026,31/01/2026\n", schema)
                        .rows())
                .containsExactly("2026-04-03|2026-01-31");
        assertThat(TextFile.of(folder, "csv", "v,w\n03/04/2026,31/01/2026\n01/31/2026,03/04/2026\n", schema)
                        .rows())
                .containsExactly("2026-03-04|2026-01-31", "2026-01-31|2026-04-03");
    }

    @Test
    void millisecondsAreNotTakenForSeconds() throws IOException {
        assertThat(json("1769817600 & 1769817600000", "schemaHints=v TIMESTAMP").rows())
                .containsExactly("2026-01-31 00:00:00", "null {\"v\":1769817600000}");
    }

    @Test
    void aFileMaySpellItsFoldersValueInAnotherWay() throws IOException {
        ReadOptions options = csv("1").options();
        var day = new FolderValue("2026-01-31", options);
        assertThat(List.of("\"2026-01-31\"", "\"31.01.2026\"", "\"2026-01-31T00:00:00.000000Z\"", "\"\"", "null"))
                .noneMatch(day::differsFrom);
        assertThat(List.of("\"2026-01-30\"", "\"2026-01-31 10:00:00\"", "7", "{\"a\":1}"))
                .allMatch(day::differsFrom);
        assertThat(new FolderValue("01", options).differsFrom("1")).isFalse();
        assertThat(new FolderValue("", options).differsFrom("1")).isTrue();
    }

    @Test
    void aVariantKeepsWhatOnlyLooksLikeANumber() throws IOException {
        String whole = "singleVariantColumn=all";
        String values = "0042 & 18,25 & 12E345 & 7 & 1.5 & 09:30";
        List<String> expected = List.of("\"0042\"", "\"18,25\"", "\"12E345\"", "7", "1.5", "\"09:30\"").stream()
                .map(value -> "{\"v\":" + value + "}")
                .toList();
        assertThat(csv(values, whole).rows()).isEqualTo(expected);
        assertThat(xml(values, whole).rows()).isEqualTo(expected);
        assertThat(csv("0042 & 18,25", "schemaHints=v VARIANT").rows()).containsExactly("0042", "18,25");
        assertThat(json("1e999 & 1.00000000000000000001e5 & 1e2", whole).rows())
                .containsExactly("{\"v\":\"1e999\"}", "{\"v\":\"1.00000000000000000001e5\"}", "{\"v\":100.0}");
    }

    @Test
    void whatAProgramPrintsFromADoubleIsADouble() {
        var random = new Random(5);
        for (int i = 0; i < 5000; i++) {
            double value = i % 2 == 0 ? random.nextDouble() * 1000 : Double.longBitsToDouble(random.nextLong() >>> 2);
            for (String text :
                    List.of(Double.toString(value), String.format(Locale.ROOT, "%.16e", new BigDecimal(value)))) {
                assertThat(NumberLiteral.of(text).as(DataTypes.DoubleType, false))
                        .as(text)
                        .isEqualTo(value);
            }
        }
    }

    @Test
    void aPushedRowThatWouldBeRoundedIsRefusedUnlessItHasBeenAccepted() throws StrictRows.Mismatch {
        StructType columns = StructType.fromDDL("price DECIMAL(5,2)");
        byte[] row = "{\"price\":19.999}".getBytes(StandardCharsets.UTF_8);

        assertThatThrownBy(() -> new StrictRows(columns, "UTC").read(row)).hasMessageContaining("price");
        assertThat(StrictRows.ofAccepted(columns, "UTC").read(row).getDecimal(0, 5, 2))
                .hasToString("20.00");
    }

    private List<TextFile> besideVersion(String values, String hint) throws IOException {
        String xml = "<?xml version=\"1.0\"?><all>" + each(values, "<r><v>%s</v><w>2.1</w></r>") + "</all>";
        return List.of(
                TextFile.of(folder, "csv", "v,w\n" + each(values, "\"%s\",2.1\n"), hint),
                TextFile.of(folder, "json", each(values, "{\"v\":\"%s\",\"w\":\"2.1\"}\n"), hint),
                TextFile.of(folder, "xml", xml, hint, "rowTag=r"));
    }

    private TextFile csv(String values, String... options) throws IOException {
        return TextFile.of(folder, "csv", "v\n" + each(values, "\"%s\"\n"), options);
    }

    private TextFile semicolons(String values, String... options) throws IOException {
        return TextFile.of(folder, "csv", "id;v\n" + each(values, "1;%s\n"), options);
    }

    private TextFile json(String values, String... options) throws IOException {
        return TextFile.of(folder, "json", each(values, "{\"v\":%s}\n"), options);
    }

    private TextFile xml(String values, String... options) throws IOException {
        String[] all = Arrays.copyOf(options, options.length + 1);
        all[options.length] = "rowTag=row";
        return TextFile.of(folder, "xml", "<all>" + each(values, "<row><v>%s</v></row>") + "</all>", all);
    }

    private static String each(String values, String pattern) {
        return Arrays.stream(values.split(" & ")).map(pattern::formatted).collect(Collectors.joining());
    }
}
