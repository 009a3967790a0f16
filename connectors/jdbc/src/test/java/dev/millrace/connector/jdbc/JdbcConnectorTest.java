package dev.millrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.connector.api.ConnectorOptions;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcConnectorTest {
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
        var name = JdbcLineage.of(Map.of("url", url, "dbtable", table));
        assertThat(name.namespace() + " " + name.name()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"jdbc:mysql://db/shop, true", "jdbc:mysql://db/shop?useCursorFetch=false,", "jdbc:postgresql://db/shop,"
    })
    void mySqlIsToldToHonourTheFetchSize(String url, String expected) {
        var options = ConnectorOptions.copyOf(Map.of("url", url, "fetchSize", "10"));
        new JdbcConnector().adjust(options);
        assertThat(options.get("useCursorFetch")).isEqualTo(expected);
    }
}
