package dev.millrace.engine.storage;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class LeaseOnS3Test extends LeaseTest {
    private static SeaweedFs s3;

    private final String root = "s3a://lake/" + UUID.randomUUID();

    @BeforeAll
    static void start(@TempDir Path data) throws IOException {
        s3 = new SeaweedFs(data);
        // The first write makes the server's volumes, and takes longer than a short lease lasts.
        Storage.at("s3a://lake", s3.hadoop()).initialize();
    }

    @AfterAll
    static void stop() throws IOException {
        try (SeaweedFs server = s3) {
            // Hadoop keeps a bucket's client, and with it this server's port.
            FileSystem.get(URI.create("s3a://lake"), server.hadoop()).close();
        }
    }

    @Override
    Storage storage() {
        return Storage.at(root, s3.hadoop());
    }

    @Override
    Map<String, String> environment() {
        return s3.environment();
    }
}
