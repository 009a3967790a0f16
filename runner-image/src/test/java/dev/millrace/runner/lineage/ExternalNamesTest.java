package dev.millrace.runner.lineage;

import static org.assertj.core.api.Assertions.assertThat;

import io.openlineage.client.utils.DatasetIdentifier;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExternalNamesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://db/shop                          | Customers      | postgres://db:5432 shop.public.customers
            jdbc:postgresql://db:6432/shop?password=hidden     | crm."A.b"      | postgres://db:6432 shop.crm.A.b
            jdbc:postgresql://db/shop?currentSchema=crm,public | t              | postgres://db:5432 shop.crm.t
            jdbc:postgresql://db/shop                          | (SELECT 1) one | postgres://db:5432 shop.(SELECT 1) one
            jdbc:mysql://me:hidden@db/shop                     | `t`            | mysql://db:3306 shop.t
            jdbc:mysql://db/shop                               | crm.t          | mysql://db:3306 crm.t
            jdbc:sqlserver://db:1433;databaseName=shop;password=hidden | [t]    | mssql://db:1433 shop.dbo.t
            {{secrets/db/url}}                                 | t              | {{secrets/db/url}} t
            """)
    void aTableIsNamedByItsServerDatabaseAndSchema(String url, String table, String expected) {
        assertThat(text(ExternalNames.jdbc(Map.of("url", url, "dbtable", table))))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            one:9092,two:9092   | subscribe        | a, b        | kafka://one:9092 a;kafka://one:9092 b
            SASL_SSL://one:9093 | assign           | {"a":[0,1]} | kafka://one:9093 a
            one:9092            | subscribePattern | a.*         | kafka://one:9092 a.*
            """)
    void aTopicIsNamedByTheFirstBroker(String brokers, String option, String topics, String expected) {
        assertThat(ExternalNames.kafka(Map.of("kafka.bootstrap.servers", brokers, option, topics)))
                .extracting(ExternalNamesTest::text)
                .containsExactly(expected.split(";", -1));
    }

    private static String text(DatasetIdentifier id) {
        return id.getNamespace() + " " + id.getName();
    }
}
