package dev.millrace.connector.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaSourceTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            one:9092,two:9092   | subscribe        | a, b        | kafka://one:9092 a;kafka://one:9092 b
            SASL_SSL://one:9093 | assign           | {"a":[0,1]} | kafka://one:9093 a
            one:9092            | subscribePattern | a.*         | kafka://one:9092 a.*
            """)
    void aTopicIsNamedByTheFirstBroker(String brokers, String option, String topics, String expected) {
        assertThat(new KafkaSource(List.of(), Map.of("kafka.bootstrap.servers", brokers, option, topics), null, true)
                        .lineage())
                .extracting(name -> name.namespace() + " " + name.name())
                .containsExactly(expected.split(";", -1));
    }
}
