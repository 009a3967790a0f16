package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "!has(self.hive) || !has(self.unity)", message = "set only one of hive and unity")
@ValidationRule(
        value = "has(self.uri) || ((has(self.hive) || has(self.unity)) && has(self.readOnly) && self.readOnly)",
        message = "set uri, the root for the tables' files; only a readOnly catalog with hive or unity needs none")
public record CatalogSpec(
        @JsonPropertyDescription("The first part of three-part names that refer to it.")
        @Required
        @Size(min = 1, max = 255)
        String name,

        @JsonPropertyDescription(
                "Its storage root. With hive or unity, where the files of the tables that are published there go.")
        @Size(min = 1, max = 1024)
        @Nullable
        String uri,

        @JsonPropertyDescription("Refuses any dataset that would be written there.")
        boolean readOnly,

        @JsonPropertyDescription("A Hive metastore in which its tables are looked up and published.") @Nullable
        Hive hive,

        @JsonPropertyDescription("A Unity Catalog in which its tables are looked up and published.") @Nullable
        Unity unity) {

    public record Hive(
            @JsonPropertyDescription("Such as thrift://metastore:9083.") @Required @Size(max = 1024) @Pattern(Hive.URL)
            String url) {
        public static final String URL = "^thrift://[^/@,]+:[0-9]{1,5}/?$";
    }

    public record Unity(
            @JsonPropertyDescription("The server, without the path of its API, such as https://unity:8080.")
            @Required
            @Size(max = 1024)
            @Pattern(Unity.URL)
            String url,

            @JsonPropertyDescription("The catalog's name there, if it has another.") @Size(min = 1, max = 255) @Nullable
            String catalog,

            @JsonPropertyDescription(
                    "The environment variable that holds a bearer token. Set it from a Secret, with env.")
            @Size(max = 255)
            @Pattern("^[A-Za-z_][A-Za-z0-9_]*$")
            @Nullable
            String tokenVariable) {
        public static final String URL = "^https?://[^@?#]+$";
    }
}
