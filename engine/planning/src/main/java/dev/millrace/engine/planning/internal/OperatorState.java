package dev.millrace.engine.planning.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.storage.StateFiles;
import dev.millrace.protocol.Json;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.hadoop.fs.Path;
import org.apache.spark.io.CompressionCodec;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * What one operator of a stopped stream holds after a batch, in Spark's default state store. Spark can read that, and has no way
 * to change it.
 *
 * <p>Each partition has files N.delta, and now and then N.snapshot, which Spark prefers to all files up to N. Both are compressed
 * lists of keys and values, each after its length. The length -1 ends the list, or for a value removes the key.
 */
public final class OperatorState {
    private static final String SETTINGS = "spark.sql.streaming.stateStore.";
    private static final String SNAPSHOT = ".snapshot";
    private static final int NOTHING = -1;

    private final SparkSession spark;
    private final StateFiles files;
    private final Path checkpoint;
    private final long id;
    private final String name;
    private final int partitions;
    private final long version;
    private final JsonNode settings;

    private OperatorState(SparkSession spark, StateFiles files, Path checkpoint, long batch, Row metadata) {
        this.spark = spark;
        this.files = files;
        this.checkpoint = checkpoint;
        this.id = metadata.<Long>getAs("operatorId");
        this.name = metadata.getAs("operatorName");
        this.partitions = metadata.<Integer>getAs("numPartitions");
        this.version = batch + 1;
        byte[] offsets = files.content(new Path(checkpoint, "offsets/" + batch)).orElseThrow();
        String header =
                new String(offsets, StandardCharsets.UTF_8).lines().toList().get(1);
        this.settings = Uncheck.get(() -> Json.MAPPER.readTree(header)).path("conf");
    }

    /** The operators that give out rows from their state. One that drops duplicates only holds rows back. */
    public static List<OperatorState> emitting(SparkSession spark, StateFiles files, Path checkpoint, long batch) {
        if (files.list(new Path(checkpoint, "state")).isEmpty()) {
            return List.of();
        }
        return spark.read().format("state-metadata").load(checkpoint.toString()).collectAsList().stream()
                .map(metadata -> new OperatorState(spark, files, checkpoint, batch, metadata))
                .filter(operator -> !operator.name.startsWith("dedupe") && !operator.name.equals("globalLimit"))
                .toList();
    }

    public boolean isAggregate() {
        return name.equals("stateStoreSave");
    }

    public boolean isJoin() {
        return name.equals("symmetricHashJoin");
    }

    /** Whether its files are as described above. */
    public boolean isReadable() {
        return settings.path(SETTINGS + "providerClass").asText().endsWith(".HDFSBackedStateStoreProvider")
                && !settings.path(SETTINGS + "rowChecksum.enabled").asBoolean();
    }

    public StructType keyType() {
        return (StructType) spark.read()
                .format("statestore")
                .option("operatorId", id)
                .load(checkpoint.toString())
                .schema()
                .apply("key")
                .dataType();
    }

    public List<ByteBuffer> keys() {
        return folders().stream()
                .flatMap(folder -> entries(folder).keySet().stream())
                .toList();
    }

    /** Leaves each partition one snapshot, without these keys. Earlier versions go, as they hold the values too. */
    public void remove(Set<ByteBuffer> keys, Runnable fence) {
        for (Path folder : folders()) {
            Map<ByteBuffer, byte[]> entries = entries(folder);
            entries.keySet().removeAll(keys);
            Path snapshot = new Path(folder, version + SNAPSHOT);
            fence.run();
            files.delete(snapshot.suffix(".crc"));
            SnapshotFile.write(
                    files,
                    snapshot,
                    codec(),
                    entries.entrySet().stream()
                            .map(entry -> new byte[][] {entry.getKey().array(), entry.getValue()})
                            .iterator());
            files.list(folder).stream()
                    .filter(file -> file.getName().matches("\\d+\\.(delta|snapshot)(\\.crc)?")
                            && !file.getName().equals(snapshot.getName()))
                    .forEach(files::delete);
        }
    }

    private List<Path> folders() {
        return IntStream.range(0, partitions)
                .mapToObj(partition -> new Path(checkpoint, "state/" + id + "/" + partition))
                .toList();
    }

    private Map<ByteBuffer, byte[]> entries(Path folder) {
        long base = files.list(folder).stream()
                .map(Path::getName)
                .filter(file -> file.matches("\\d+\\.snapshot"))
                .mapToLong(file -> Long.parseLong(file.replace(SNAPSHOT, "")))
                .filter(number -> number <= version)
                .max()
                .orElse(0);
        Map<ByteBuffer, byte[]> entries = new HashMap<>();
        for (long number = Math.max(base, 1); number <= version; number++) {
            read(new Path(folder, number + (number == base ? SNAPSHOT : ".delta")), entries);
        }
        return entries;
    }

    private void read(Path file, Map<ByteBuffer, byte[]> entries) {
        byte[] content = files.content(file)
                .orElseThrow(() -> new ProblemException(
                        Reason.CheckpointDamaged,
                        "The file " + file + " of a stream's state is missing.",
                        "Restore it from a backup, or refresh the table fully."));
        try (var in = new DataInputStream(codec().compressedInputStream(new ByteArrayInputStream(content)))) {
            for (int size = in.readInt(); size != NOTHING; size = in.readInt()) {
                ByteBuffer key = ByteBuffer.wrap(in.readNBytes(size));
                int valueSize = in.readInt();
                if (valueSize == NOTHING) {
                    entries.remove(key);
                } else {
                    entries.put(key, in.readNBytes(valueSize));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private CompressionCodec codec() {
        return CompressionCodec$.MODULE$.createCodec(
                spark.sparkContext().getConf(),
                settings.path(SETTINGS + "compression.codec").asText("lz4"));
    }
}
