package dev.millrace.engine.catalog.metastore;

import com.google.common.base.Splitter;
import com.google.common.net.HostAndPort;
import dev.millrace.api.CatalogSpec;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.spark.Scala;
import dev.millrace.engine.spark.SparkErrors;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.InvalidObjectException;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.thrift.TConfiguration;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransportException;

/** A Hive metastore, through its Thrift interface. A table is listed as Spark lists a Delta table, which Trino understands too. */
final class HiveMetastore implements Metastore {
    private static final String PROVIDER = "spark.sql.sources.provider";
    private static final String SCHEMA = "spark.sql.sources.schema";
    private static final String PATH = "path";
    private static final String COMMENT = "comment";
    private static final int CONNECT_MILLIS = 10_000;
    private static final int ANSWER_MILLIS = 60_000;

    /** The widths of the columns in the metastore's own database. */
    private static final int LONGEST_PARAMETER = 4000;

    private static final int LONGEST_COMMENT = 256;

    private interface Call<T> {
        T on(ThriftHiveMetastore.Client client) throws TException;
    }

    private interface Change {
        void on(ThriftHiveMetastore.Client client) throws TException;
    }

    private final String catalog;
    private final URI url;

    HiveMetastore(String catalog, CatalogSpec.Hive spec) {
        if (!String.valueOf(spec.url()).matches(CatalogSpec.Hive.URL)) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "hive.url of the catalog " + catalog + " is not a metastore's.",
                    "Write thrift://HOST:PORT.");
        }
        this.catalog = catalog;
        this.url = new Path(spec.url()).toUri();
    }

    @Override
    public Optional<MetastoreEntry> find(TableName name) {
        return call(client -> get(client, name)).map(table -> {
            Map<String, String> parameters = table.getParameters();
            StorageDescriptor files = table.getSd();
            if (table.getTableType().contains("VIEW")) {
                return new MetastoreEntry(null, "view", parameters);
            }
            // Spark puts a placeholder into the location of a table that Hive itself cannot read.
            String location = files.getSerdeInfo().getParameters().getOrDefault(PATH, files.getLocation());
            return new MetastoreEntry(
                    location,
                    parameters
                            .getOrDefault(PROVIDER, parameters.getOrDefault("table_type", "hive"))
                            .toLowerCase(Locale.ROOT),
                    parameters);
        });
    }

    private static Optional<Table> get(ThriftHiveMetastore.Client client, TableName name) throws TException {
        try {
            return Optional.of(client.get_table_req(new GetTableRequest(name.schema(), name.table()))
                    .getTable());
        } catch (NoSuchObjectException e) {
            return Optional.empty();
        }
    }

    @Override
    public List<String> schemas() {
        return call(ThriftHiveMetastore.Client::get_all_databases);
    }

    @Override
    public List<String> tables(String schema) {
        return schemas().contains(schema) ? call(client -> client.get_all_tables(schema)) : List.of();
    }

    @Override
    public void checkName(TableName name) {
        if (!name.schema().matches("\\w{1,128}") || !name.table().matches("\\w{1,128}")) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "A Hive metastore cannot list the name " + name + ".",
                    "Use up to 128 ASCII letters, digits and underscores in each part.");
        }
    }

    @Override
    public void create(TableName name, TableDescription table) {
        change(client -> {
            try {
                client.get_database(name.schema());
            } catch (NoSuchObjectException missing) {
                createSchema(client, name.schema(), table.folder().getParent());
            }
            client.create_table(describe(blank(name), table));
        });
    }

    private static void createSchema(ThriftHiveMetastore.Client client, String schema, Path folder) throws TException {
        try {
            client.create_database(new Database(schema, null, folder.toString(), Map.of()));
        } catch (AlreadyExistsException e) {
            // Another pipeline has just made it.
        }
    }

    @Override
    public void replace(TableName name, TableDescription table) {
        change(client -> {
            Table described = describe(get(client, name).orElseGet(() -> blank(name)), table);
            try {
                client.alter_table(name.schema(), name.table(), described);
            } catch (InvalidOperationException e) {
                // By default it refuses a column whose type or position has changed.
                client.drop_table(name.schema(), name.table(), /* deleteData= */ false);
                client.create_table(described);
            }
        });
    }

    @Override
    public void remove(TableName name) {
        change(client -> client.drop_table(name.schema(), name.table(), /* deleteData= */ false));
    }

    private static Table blank(TableName name) {
        Table table = new Table();
        table.setDbName(name.schema());
        table.setTableName(name.table());
        table.setOwner("millrace");
        table.setTableType("EXTERNAL_TABLE");
        table.setPartitionKeys(List.of());
        table.setParameters(new HashMap<>());
        return table;
    }

    /** Parameters that others have added stay. */
    private static Table describe(Table entry, TableDescription table) {
        Map<String, String> parameters = entry.getParameters();
        parameters.keySet().removeIf(key -> key.startsWith(SCHEMA) || key.equals(COMMENT));
        parameters.putAll(table.properties());
        parameters.putAll(Map.of("EXTERNAL", "TRUE", PROVIDER, MetastoreEntry.DELTA, "DO_NOT_UPDATE_STATS", "true"));
        Optional.ofNullable(table.comment())
                .ifPresent(comment -> parameters.put(COMMENT, StringUtils.abbreviate(comment, LONGEST_PARAMETER)));
        List<String> parts = Splitter.fixedLength(LONGEST_PARAMETER)
                .splitToList(table.columns().json());
        parameters.put(SCHEMA + ".numParts", String.valueOf(parts.size()));
        IntStream.range(0, parts.size()).forEach(i -> parameters.put(SCHEMA + ".part." + i, parts.get(i)));

        StorageDescriptor files = new StorageDescriptor();
        files.setLocation(table.folder().toString());
        files.setCols(
                Stream.of(table.columns().fields()).map(HiveMetastore::column).toList());
        // Not Parquet's formats, with which Hive would read the folder's removed files too.
        files.setInputFormat("org.apache.hadoop.mapred.SequenceFileInputFormat");
        files.setOutputFormat("org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat");
        files.setSerdeInfo(new SerDeInfo(
                null,
                "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
                Map.of(PATH, table.folder().toString())));
        files.setNumBuckets(-1);
        files.setParameters(Map.of());
        files.setBucketCols(List.of());
        files.setSortCols(List.of());
        entry.setSd(files);
        return entry;
    }

    /** Hive's own list is for people and their tools. Where it has no word for a name or a type, it gets the nearest. */
    private static FieldSchema column(StructField field) {
        return new FieldSchema(
                field.name().toLowerCase(Locale.ROOT).replaceAll("[,;:]", "_"),
                hiveType(field.dataType()),
                Scala.optional(field.getComment())
                        .map(comment -> StringUtils.abbreviate(comment, LONGEST_COMMENT))
                        .orElse(null));
    }

    private static String hiveType(DataType type) {
        String text = type.catalogString()
                .replaceAll("\\btimestamp_ntz\\b(?!:)", "timestamp")
                .replaceAll("\\bvariant\\b(?!:)", "binary");
        return text.length() <= LONGEST_PARAMETER && text.matches("[\\w<>(),:]+") ? text : "string";
    }

    private void change(Change change) {
        call(client -> {
            change.on(client);
            return true;
        });
    }

    private <T> T call(Call<T> call) {
        HostAndPort address = HostAndPort.fromString(url.getAuthority());
        try (TSocket socket = new TSocket(
                new TConfiguration(), address.getHost(), address.getPort(), ANSWER_MILLIS, CONNECT_MILLIS)) {
            socket.open();
            return call.on(new ThriftHiveMetastore.Client(new TBinaryProtocol(socket)));
        } catch (InvalidObjectException e) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "The Hive metastore of the catalog %s refuses the table: %s"
                            .formatted(catalog, SparkErrors.summary(e)),
                    "Change what it names.");
        } catch (TException e) {
            throw new ProblemException(
                    Reason.CatalogUnavailable,
                    "The Hive metastore of the catalog %s, at %s, %s: %s"
                            .formatted(
                                    catalog,
                                    url,
                                    e instanceof TTransportException ? "did not answer" : "failed",
                                    SparkErrors.summary(e)),
                    "Check that it runs, that it can be reached from here, and that it can reach the tables' storage. What is committed stays.");
        }
    }
}
