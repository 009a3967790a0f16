package dev.millrace.connector.files.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connector.files.internal.JsonBytes.Token;
import org.junit.jupiter.api.Test;

class JsonBytesTest {
    @Test
    void seesEveryKindOfByteAtEveryPlaceInAString() {
        for (int place = 1; place <= 24; place++) {
            for (int value = 0; value < 256; value++) {
                byte[] line = ('"' + "a".repeat(25) + "\", 1234567").getBytes(US_ASCII);
                line[place] = (byte) value;
                JsonBytes json = new JsonBytes(line);

                Token expected = value < ' ' || value > 127 ? Token.OTHER : value == '\\' ? Token.ESCAPED : Token.TEXT;
                assertThat(json.scalar()).as("%d at %d", value, place).isEqualTo(expected);
                if (expected != Token.OTHER) {
                    assertThat(json.text().numBytes()).isEqualTo(value == '"' ? place - 1 : 25);
                }
            }
        }
    }
}
