package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.crd.generator.annotation.SchemaFrom;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.fabric8.kubernetes.api.model.IntOrString;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "has(self.cursor) || !has(self.lookback)", message = "lookback needs cursor")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
public record JdbcSpec(
        @JsonPropertyDescription("The JDBC URL, such as jdbc:postgresql://db:5432/shop. It may use ${parameters}.")
        @Required
        @Size(min = 1, max = 4096)
        String url,

        @JsonPropertyDescription("The table or view, or anything else that may follow FROM in the database's own SQL.")
        @Required
        @Size(min = 1, max = 65536)
        String table,

        @JsonPropertyDescription(
                "Options of Spark's JDBC source, such as user and password. A value may refer to a secret as {{secrets/scope/key}}.")
        Map<String, String> options,

        @JsonPropertyDescription(
                "A column that grows whenever a row is added or changed: a time or a whole or decimal number. Without it, each update reads the whole table.")
        @Size(min = 1, max = 1024)
        @Nullable
        String cursor,

        @JsonPropertyDescription(
                "How far behind the highest cursor value each read starts: a duration for a time (default 5m), a number for a number (default 1000).")
        @SchemaFrom(type = IntOrString.class)
        @Pattern("^([0-9]{1,18}|([1-9][0-9]{0,3}[smhdw]){1,4})$")
        @Nullable
        String lookback,

        @JsonPropertyDescription(
                "Spares the database a scan of the table at each read. A row that appears further back than the lookback is then missed.")
        @Nullable
        Boolean lookbackOnly) {

    public JdbcSpec {
        options = Api.mapOrEmpty(options);
    }
}
