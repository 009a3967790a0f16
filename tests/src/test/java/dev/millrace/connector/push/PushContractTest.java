package dev.millrace.connector.push;

import dev.millrace.connector.contract.SourceContract;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.storage.Storage;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.protocol.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.UUID;

class PushContractTest extends SourceContract {
    private String columns = "id STRING";

    @Override
    protected Map<String, Object> flow() {
        return Map.of("push", Map.of("schema", columns, "tokenSecretRef", Map.of("name", "contract", "key", "secret")));
    }

    /** As an endpoint stores a request. */
    @Override
    protected void add(Map<String, String> row) throws IOException {
        columns = row.containsKey("note") ? "id STRING, note STRING" : columns;
        var lines = new ByteArrayOutputStream();
        lines.write((Json.MAPPER.writeValueAsString(row) + "\n").getBytes(StandardCharsets.UTF_8));
        Storage root = Storage.at(storage().toString(), StorageSettings.hadoop(Map.of()));
        root.initialize();
        new Inbox(root.files(), root.pipeline("default", "contract").inbox(new TableName("main", "default", "t")))
                .add(List.of(new Inbox.Request(UUID.randomUUID(), 0, lines)));
    }

    /** Only the endpoint reads the tokens, so what is left to check is this refusal. */
    @Override
    protected Map<String, Object> failingFlow(String secretReference) {
        return source("push", Map.of("token", secretReference));
    }
}
