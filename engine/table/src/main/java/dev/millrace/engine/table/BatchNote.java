package dev.millrace.engine.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.millrace.protocol.Json;
import java.util.Map;
import java.util.Optional;

/**
 * What a flow writes into the commit of each batch, as its userMetadata. This is a stored format.
 *
 * @param flow the flow's key
 * @param counts of this batch alone
 * @param millis how long the batch took to compute and write
 */
public record BatchNote(String update, String flow, long batch, Map<String, Long> counts, long millis) {
    public Map<String, Object> fields() {
        return Json.MAPPER.convertValue(this, new TypeReference<>() {});
    }

    /** Empty for any other commit's note, which may be any text. */
    public static Optional<BatchNote> parse(String text) {
        try {
            return Optional.ofNullable(Json.MAPPER.readValue(text, BatchNote.class))
                    .filter(note -> note.update != null && note.flow != null && note.counts != null);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }
}
