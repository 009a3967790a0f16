package dev.millrace.runner.push;

import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import dev.millrace.api.PushSpec;
import dev.millrace.connector.push.Inbox;
import dev.millrace.connector.push.InboxWriter;
import dev.millrace.engine.language.PushSchemas;
import dev.millrace.engine.language.SourceFiles;
import dev.millrace.engine.language.sql.NameParser;
import dev.millrace.engine.language.sql.Parameters;
import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.secret.Secrets;
import dev.millrace.engine.storage.Storage;
import dev.millrace.protocol.EndpointSettings;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What an endpoint does for one table: it knows the tokens, checks rows and stores them. */
final class TableEndpoint implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TableEndpoint.class);
    private static final Duration TOKEN_REFRESH = Duration.ofSeconds(2);

    private final TableName table;
    private final Supplier<List<byte[]>> tokens;

    /** One for each core, which also bounds the memory that parsing takes. */
    private final BlockingQueue<RowCheck> checks =
            new ArrayBlockingQueue<>(Runtime.getRuntime().availableProcessors());

    private final InboxWriter inbox;

    TableEndpoint(EndpointSettings settings, EndpointSettings.Table spec, Storage storage) {
        Parameters parameters = new Parameters(settings.configuration(), null);
        Place place = Place.of("Flow/" + spec.flow());
        this.table = new Scope(settings.catalog(), settings.schema(), Map.of())
                .qualify(NameParser.parts(parameters.fill(spec.name(), place), place));
        Snippet list =
                parameters.fill(SourceFiles.text(spec.columns(), Place.of(place.source() + " " + spec.columnsField())));
        StructType columns = StructType.fromDDL(PushSchemas.of(spec, list).ddl());
        while (checks.remainingCapacity() > 0) {
            checks.add(new RowCheck(columns));
        }
        Secrets secrets = Secrets.of(settings.configuration());
        this.tokens = Suppliers.memoizeWithExpiration(
                () -> tokens(secrets, spec.token()), TOKEN_REFRESH.toSeconds(), TimeUnit.SECONDS);
        if (tokens.get().isEmpty()) {
            throw new ProblemException(new Problem(
                    Reason.MissingParameter,
                    "The Secret %s has no token under the key %s."
                            .formatted(spec.token().name(), spec.token().key()),
                    "Put one there; locally, give --secrets a folder that holds %s/%s."
                            .formatted(spec.token().name(), spec.token().key()),
                    place));
        }
        this.inbox = new InboxWriter(new Inbox(
                storage.files(),
                storage.pipeline(settings.namespace(), settings.pipeline()).inbox(table)));
    }

    /** None while the key is missing, so that taking it away locks everyone out. */
    private static List<byte[]> tokens(Secrets secrets, PushSpec.Token token) {
        boolean exists = secrets.scopes().contains(token.name())
                && secrets.keys(token.name()).contains(token.key());
        return (exists ? secrets.text(token.name(), token.key()) : "")
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty())
                .map(line -> line.getBytes(StandardCharsets.UTF_8))
                .toList();
    }

    TableName table() {
        return table;
    }

    boolean accepts(String token) {
        // The time that isEqual takes depends only on the length of its first argument.
        return tokens.get().stream()
                .anyMatch(known -> MessageDigest.isEqual(token.getBytes(StandardCharsets.UTF_8), known));
    }

    /** Returns the number of rows, once they are durable. */
    int accept(ByteBuffer body, @Nullable String idempotencyKey) throws Refusal, InterruptedException {
        RowCheck check = checks.take();
        RowCheck.Checked checked;
        try {
            checked = check.check(body);
        } finally {
            checks.add(check);
        }
        try {
            if (checked.rows() > 0) {
                inbox.add(new Inbox.Request(key(idempotencyKey), checked.digest(), checked.lines()))
                        .get();
            }
            return checked.rows();
        } catch (ExecutionException | CancellationException e) {
            LOG.error("Rows for {} were not stored: {}", table, e.getMessage());
            throw new Refusal(
                    Refusal.Code.UNAVAILABLE,
                    "The storage failed, and may or may not have the rows. Send them again with the same Idempotency-Key.");
        }
    }

    private static UUID key(@Nullable String given) {
        if (given == null) {
            return UUID.randomUUID();
        }
        ByteBuffer digest = ByteBuffer.wrap(
                Hashing.sha256().hashString(given, StandardCharsets.UTF_8).asBytes());
        return new UUID(digest.getLong(), digest.getLong());
    }

    @Override
    public void close() {
        inbox.close();
    }
}
