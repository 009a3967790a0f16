package dev.millrace.connector.files;

import dev.millrace.connector.api.ReadContext.Purpose;
import dev.millrace.report.Problem;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the reads of one query share.
 *
 * @param rescued null unless the query's rows are committed
 * @param waits whether a file was left for later because it is still being written
 */
record ReadState(
        FileSchemaCache schemaCache,
        Consumer<Problem> notes,
        Purpose purpose,
        @Nullable RescuedValues rescued,
        AtomicBoolean waits) {}
