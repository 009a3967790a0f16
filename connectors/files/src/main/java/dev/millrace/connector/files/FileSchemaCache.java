package dev.millrace.connector.files;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Interner;
import com.google.common.collect.Interners;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.ReadOptions;
import java.time.Duration;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The columns of files that were looked at lately. */
final class FileSchemaCache {
    private record Key(ReadOptions options, LandedFile file) {}

    private final Cache<Key, StructType> shapes = CacheBuilder.newBuilder()
            .maximumSize(100_000)
            .expireAfterAccess(Duration.ofHours(1))
            .build();
    private final Interner<StructType> distinct = Interners.newWeakInterner();

    @Nullable
    StructType get(ReadOptions options, LandedFile file) {
        return shapes.getIfPresent(new Key(options, file));
    }

    void put(ReadOptions options, LandedFile file, StructType shape) {
        shapes.put(new Key(options, file), distinct.intern(shape));
    }
}
