package dev.millrace.engine.maintenance;

import dev.millrace.api.CatalogSpec;
import dev.millrace.engine.catalog.Catalogs;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.storage.PipelineFolder;
import dev.millrace.engine.storage.PublishedView;
import dev.millrace.engine.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A storage root with a second one as the catalog hr. Its tables are written without Spark, and hold no rows. */
final class Lake {
    final Storage storage;
    final Catalogs catalogs;
    final PipelineFolder pipeline;

    Lake(java.nio.file.Path folder) {
        storage = Storage.at(folder.resolve("the lake").toString(), new Configuration());
        catalogs = new Catalogs(
                storage,
                List.of(new CatalogSpec("hr", folder.resolve("hr").toString(), false, null, null)),
                storage.hadoop());
        pipeline = storage.pipeline("shop", "orders");
    }

    static TableName name(String table) {
        return new TableName("main", "default", table);
    }

    Path table(Path folder, String owner, String generation) throws IOException {
        storage.files().write(new Path(folder, "part-0.parquet"), "");
        java.nio.file.Path log =
                Files.createDirectories(java.nio.file.Path.of(folder.toUri()).resolve("_delta_log"));
        Files.writeString(
                log.resolve("00000000000000000000.json"), """
                {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
                {"metaData":{"id":"%s","format":{"provider":"parquet","options":{}},"partitionColumns":[],\
                "schemaString":"{\\"type\\":\\"struct\\",\\"fields\\":[]}",\
                "configuration":{"millrace.pipeline":"%s","millrace.generation":"%s"}}}
                """.formatted(UUID.randomUUID(), owner, generation));
        storage.files().write(new Path(pipeline.checkpoints(), generation + "/flow/offsets/0"), "");
        return folder;
    }

    Path table(String name, String owner) throws IOException {
        return table(catalogs.locate(name(name)), owner, name);
    }

    void view(String name, String owner) {
        catalogs.publish(
                name(name), new PublishedView(owner, "SELECT 1", "main", "default", List.of(), null, Map.of()));
    }

    boolean has(Path path) {
        return storage.files().exists(path);
    }
}
