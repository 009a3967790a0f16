package dev.millrace.engine.catalog.metastore;

import dev.millrace.api.CatalogSpec;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.secret.Redaction;
import dev.millrace.engine.spark.Scala;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.unitycatalog.client.ApiClient;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.api.CatalogsApi;
import io.unitycatalog.client.api.SchemasApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.model.ColumnInfo;
import io.unitycatalog.client.model.ColumnTypeName;
import io.unitycatalog.client.model.CreateSchema;
import io.unitycatalog.client.model.CreateTable;
import io.unitycatalog.client.model.DataSourceFormat;
import io.unitycatalog.client.model.ListSchemasResponse;
import io.unitycatalog.client.model.ListTablesResponse;
import io.unitycatalog.client.model.TableType;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** A catalog of an open-source Unity Catalog, through its own client. Tables are listed as external ones. */
final class UnityCatalog implements Metastore {
    private static final Duration CONNECT = Duration.ofSeconds(10);
    private static final Duration ANSWER = Duration.ofSeconds(60);

    /** The API's clients would each start another, with a thread of its own. */
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .connectTimeout(CONNECT)
            .version(HttpClient.Version.HTTP_1_1)
            .build();

    private interface Call<T> {
        T on(ApiClient client) throws ApiException;
    }

    private final String name;
    private final CatalogSpec.Unity spec;
    private final String catalog;

    UnityCatalog(String name, CatalogSpec.Unity spec) {
        if (!String.valueOf(spec.url()).matches(CatalogSpec.Unity.URL)) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "unity.url of the catalog " + name + " is not a server's.",
                    "Write https://HOST:PORT, with no credentials.");
        }
        this.name = name;
        this.spec = spec;
        this.catalog = Objects.requireNonNullElse(spec.catalog(), name);
    }

    @Override
    public Optional<MetastoreEntry> find(TableName table) {
        return ifFound(client -> new TablesApi(client).getTable(fullName(table), null, null))
                .map(found -> new MetastoreEntry(
                        found.getStorageLocation() == null ? null : decoded(found.getStorageLocation()),
                        Objects.toString(found.getDataSourceFormat(), "view").toLowerCase(Locale.ROOT),
                        Objects.requireNonNullElse(found.getProperties(), Map.of())));
    }

    /** Its locations are URIs, where Hadoop takes a path as it is written. */
    private static String decoded(String location) {
        return new Path(URI.create(location.replace(" ", "%20"))).toString();
    }

    @Override
    public List<String> schemas() {
        List<String> names = new ArrayList<>();
        String page = null;
        do {
            String token = page;
            ListSchemasResponse answer = call(client -> new SchemasApi(client).listSchemas(catalog, null, token));
            answer.getSchemas().forEach(schema -> names.add(schema.getName()));
            page = answer.getNextPageToken();
        } while (StringUtils.isNotEmpty(page));
        return names;
    }

    @Override
    public List<String> tables(String schema) {
        List<String> names = new ArrayList<>();
        String page = null;
        do {
            String token = page;
            Optional<ListTablesResponse> answer =
                    ifFound(client -> new TablesApi(client).listTables(catalog, schema, null, token));
            answer.ifPresent(found -> found.getTables().forEach(table -> names.add(table.getName())));
            page = answer.map(ListTablesResponse::getNextPageToken).orElse(null);
        } while (StringUtils.isNotEmpty(page));
        return names;
    }

    @Override
    public void checkName(TableName table) {
        if (!(table.schema() + table.table()).matches("[\\w@-]+")) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "Unity Catalog cannot list the name " + table + ".",
                    "Use ASCII letters, digits, underscores and hyphens.");
        }
        call(client -> new CatalogsApi(client).getCatalog(catalog));
    }

    @Override
    public void create(TableName table, TableDescription described) {
        if (ifFound(client -> new SchemasApi(client).getSchema(catalog + "." + table.schema()))
                .isEmpty()) {
            call(client -> new SchemasApi(client)
                    .createSchema(new CreateSchema().catalogName(catalog).name(table.schema())));
        }
        CreateTable request = new CreateTable()
                .catalogName(catalog)
                .schemaName(table.schema())
                .name(table.table())
                .tableType(TableType.EXTERNAL)
                .dataSourceFormat(DataSourceFormat.DELTA)
                .storageLocation(described
                        .folder()
                        .toUri()
                        .toString()
                        .replaceFirst("^s3a:", "s3:")
                        .replaceFirst("^file:/+", "file:///"))
                .comment(described.comment())
                .properties(described.properties())
                .columns(IntStream.range(0, described.columns().length())
                        .mapToObj(position -> column(described, position))
                        .toList());
        call(client -> new TablesApi(client).createTable(request));
    }

    private static ColumnInfo column(TableDescription table, int position) {
        StructField field = table.columns().apply(position);
        DataType type = field.dataType();
        ColumnInfo column = new ColumnInfo()
                .name(field.name())
                .position(position)
                .typeText(type.catalogString())
                .typeJson(json(field))
                .typeName(ColumnTypeName.fromValue(type.typeName()
                        .replaceFirst("^integer$", "int")
                        .replaceFirst("[( ].*", "")
                        .toUpperCase(Locale.ROOT)))
                .nullable(field.nullable())
                .comment(Scala.optional(field.getComment()).orElse(null))
                .partitionIndex(
                        table.partitionBy().contains(field.name())
                                ? Integer.valueOf(table.partitionBy().indexOf(field.name()))
                                : null);
        return type instanceof DecimalType decimal
                ? column.typePrecision(decimal.precision()).typeScale(decimal.scale())
                : column;
    }

    /** The field as Spark writes it within a schema. */
    private static String json(StructField field) {
        return StringUtils.removeEnd(
                StringUtils.substringAfter(new StructType().add(field).json(), "\"fields\":["), "]}");
    }

    /** Its API of tables has no way to change one. */
    @Override
    public void replace(TableName table, TableDescription described) {
        remove(table);
        create(table, described);
    }

    @Override
    public void remove(TableName table) {
        ifFound(client -> {
            new TablesApi(client).deleteTable(fullName(table));
            return true;
        });
    }

    private String fullName(TableName table) {
        return catalog + "." + table.schema() + "." + table.table();
    }

    private <T> T call(Call<T> call) {
        return ifFound(call)
                .orElseThrow(() -> new ProblemException(
                        Reason.SourceNotFound,
                        "The Unity Catalog at %s has no catalog %s.".formatted(spec.url(), catalog),
                        "Create it there, or name another in unity.catalog of the catalog " + name + "."));
    }

    private <T> Optional<T> ifFound(Call<T> call) {
        try {
            return Optional.of(call.on(client()));
        } catch (ApiException e) {
            // A proxy's 404 says nothing of the table, and must not make its name look free.
            if (e.getCode() == 404 && String.valueOf(e.getResponseBody()).contains("error_code")) {
                return Optional.empty();
            }
            throw explain(e);
        }
    }

    private ApiClient client() {
        ApiClient client = new ApiClient() {
            @Override
            public HttpClient getHttpClient() {
                return HTTP;
            }
        };
        client.updateBaseUri(StringUtils.stripEnd(spec.url(), "/") + "/api/2.1/unity-catalog");
        Optional.ofNullable(spec.tokenVariable())
                .map(this::token)
                .ifPresent(token ->
                        client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + token)));
        return client.setReadTimeout(ANSWER);
    }

    private String token(String variable) {
        String token = StringUtils.stripToEmpty(System.getenv(variable));
        if (!token.matches("\\p{Graph}+")) {
            throw new ProblemException(
                    Reason.MissingParameter,
                    "The variable %s does not hold the token of the catalog %s.".formatted(variable, name),
                    "Set it from a Secret, with env; on a laptop, export it.");
        }
        Redaction.add(token);
        return token;
    }

    private ProblemException explain(ApiException error) {
        String server = "The Unity Catalog of the catalog %s, at %s,".formatted(name, spec.url());
        String said = StringUtils.abbreviate(
                Redaction.of(String.valueOf(error.getResponseBody())).strip(), 300);
        return switch (error.getCode()) {
            case 401, 403 ->
                new ProblemException(
                        Reason.AccessDenied,
                        "%s refuses access: %s".formatted(server, said),
                        "Check unity.tokenVariable, and that user's grants.");
            case 400 ->
                new ProblemException(
                        Reason.InvalidDefinition,
                        "%s refuses the request: %s".formatted(server, said),
                        "Change what it names.");
            default ->
                new ProblemException(
                        Reason.CatalogUnavailable,
                        error.getCode() == 0
                                ? "%s did not answer (%s)."
                                        .formatted(
                                                server,
                                                ExceptionUtils.getRootCause(error)
                                                        .getClass()
                                                        .getSimpleName())
                                : "%s answered with the status %d: %s".formatted(server, error.getCode(), said),
                        "Check that it runs, and that it can be reached from here. What is committed stays.");
        };
    }
}
