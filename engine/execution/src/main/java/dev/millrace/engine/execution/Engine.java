package dev.millrace.engine.execution;

import com.google.common.cache.CacheBuilder;
import dev.millrace.engine.observability.UpdateEvent;
import dev.millrace.engine.planning.FlowSessions;
import dev.millrace.engine.policy.Identity;
import dev.millrace.engine.spark.SparkSettings;
import dev.millrace.engine.spark.Threads;
import dev.millrace.engine.storage.StorageSettings;
import dev.millrace.protocol.UpdateRequest;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Runs updates, the same way on a laptop and in a driver pod. Only Spark, its sessions and the fetched jars outlive an update. */
public final class Engine {
    private static final int MOST_SESSIONS = 64;

    private final Function<Map<String, String>, SparkSession> starter;
    private final Runnable beforeWrite;
    private final Map<Map<String, String>, SparkSession> sessions = CacheBuilder.newBuilder()
            .maximumSize(MOST_SESSIONS)
            .<Map<String, String>, SparkSession>build()
            .asMap();
    private final Jars jars = new Jars();
    private @Nullable SparkSession spark;

    /** The starter starts Spark with the given settings. It is called once, when an update first needs it. */
    public Engine(Function<Map<String, String>, SparkSession> starter) {
        this(starter, () -> {});
    }

    /** @param beforeWrite runs before each commit and each write of state, which is where a test puts its crashes */
    public Engine(Function<Map<String, String>, SparkSession> starter, Runnable beforeWrite) {
        this.starter = starter;
        this.beforeWrite = beforeWrite;
    }

    /** Returns at once. The listener gets one event at a time, on the update's threads. */
    public Update start(UpdateRequest request, Consumer<UpdateEvent> listener) {
        Update update = new Update(
                request,
                configuration -> {
                    jars.load(request.pipeline().spec().compute().jars(), StorageSettings.hadoop(configuration));
                    shipJars();
                    return new FlowSessions(
                            () -> spark(configuration),
                            sessions,
                            Identity.of(
                                    request.pipeline().namespace(),
                                    request.pipeline().spec()));
                },
                beforeWrite,
                listener);
        Threads.start("update", update::run);
        return update;
    }

    private synchronized SparkSession spark(Map<String, String> configuration) {
        if (spark == null) {
            spark = starter.apply(SparkSettings.forStart(configuration));
        }
        shipJars();
        return spark;
    }

    private synchronized void shipJars() {
        if (spark != null) {
            jars.ship(spark);
        }
    }
}
