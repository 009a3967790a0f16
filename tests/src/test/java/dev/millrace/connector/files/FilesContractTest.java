package dev.millrace.connector.files;

import dev.millrace.connector.contract.SourceContract;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

class FilesContractTest extends SourceContract {
    @TempDir
    Path landing;

    @Override
    protected Map<String, Object> flow() {
        return source("files", Map.of("path", landing.toString(), "format", "json"));
    }

    @Override
    protected void add(Map<String, String> row) throws IOException {
        Files.writeString(landing.resolve(row.get("id") + ".json"), Json.MAPPER.writeValueAsString(row) + "\n");
    }

    /** It takes no secrets. */
    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return source("files", Map.of("path", landing + "/" + secretReference));
    }
}
