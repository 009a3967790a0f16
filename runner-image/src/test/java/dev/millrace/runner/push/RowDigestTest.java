package dev.millrace.runner.push;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Random;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowDigestTest {
    private final RowCheck check = new RowCheck(StructType.fromDDL("a VARIANT, b VARIANT"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"a":1,"b":2}           | [ {"b": 2, "a": 1} ]      | true
            {"a":1} {"a":2}         | [{"a":2},{"a":1}]         | true
            {"a":"é/"}              | {"a":"\\u00e9\\/"}        | true
            {"a":1.50,"b":100}      | {"a":1.5,"b":1e2}         | true
            {"a":1e-7,"b":-125E-1}  | {"a":0.0000001,"b":-12.5} | true
            {"a":1e-3,"b":-0}       | {"a":0.001,"b":0}         | true
            {"a":{"Aa":1}}          | {"a":{"BB":1}}            | false
            {"a":1,"b":null}        | {"a":1}                   | true
            {"a":{"x":1,"y":[2]}}   | {"a":{"y":[2],"x":1}}     | true
            {"a":1}                 | {"a":2}                   | false
            {"a":1}                 | {"a":"1"}                 | false
            {"a":true}              | {"a":"true"}              | false
            {"a":1,"b":2}           | {"a":2,"b":1}             | false
            {"a":1,"b":2} {"a":3}   | {"a":1} {"a":3,"b":2}     | false
            {"a":1}                 | {"a":1} {"a":1}           | false
            {"a":1} {"a":1}         | {"a":2} {"a":2}           | false
            {"a":[1,2]}             | {"a":[2,1]}               | false
            {"a":{"x":null}}        | {"a":{}}                  | false
            {"a":[]}                | {"a":{}}                  | false
            {"a":9007199254740993}  | {"a":9007199254740992}    | false
            """)
    void isTheSameOnlyForTheSameRows(String one, String other, boolean same) throws Refusal {
        assertThat(digest(one) == digest(other)).isEqualTo(same);
    }

    @Test
    void aNumberIsTheSameWithAnExponent() throws Refusal {
        var random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            String number = BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(25))
                    .toPlainString();
            assertThat(digest("{\"a\":" + number + "}")).as(number).isEqualTo(digest("{\"a\":" + number + "e0}"));
        }
    }

    @Test
    void staysAsItIsStored() throws Refusal {
        assertThat(digest("{\"a\":[1.5,\"é\",true,null],\"b\":{\"c\":7}}")).isEqualTo(2257199969025478416L);
    }

    private long digest(String body) throws Refusal {
        return check.check(ByteBuffer.wrap(body.getBytes(UTF_8))).digest();
    }
}
