package dev.millrace.connector.api;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RescuedCoverTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {"pay":61234.5,"age":1.50}                     | {"age":1.50}
            {"age":12E345,"pay":1,"pay_2":2,"_c3":"3"}     | {"age":12E345}
            {"age" : "é\\"" , "pay":{"age":1}}             | {"age":"é\\""}
            {"pay":[1],"age":{"a":[true,null]}}            | {"age":{"a":[true,null]}}
            {"_corrupt_record":"{","_file_path":"/age=1/a"} | {"_file_path":"/age=1/a"}
            {"_file_path":"/in/pay=61234/1.json"}          | {}
            {"age":1,"pay":612                             | [REDACTED]
            Bad: {"pay":1}                                 | [REDACTED]
            """)
    void keepsOnlyTheFieldsOfUnmaskedColumnsAsTheyAreWritten(String rescued, String shown) {
        assertThat(RescuedCover.keep(rescued, "age"::equals)).isEqualTo(shown);
    }
}
