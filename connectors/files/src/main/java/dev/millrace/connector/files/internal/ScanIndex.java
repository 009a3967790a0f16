package dev.millrace.connector.files.internal;

import dev.millrace.connector.api.FileListing;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.spark.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitionDirectory$;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Gives Spark the files of a scan, less those whose folder names rule them out.
 *
 * <p>Spark is told of no partition columns, because whether a value comes from the path is decided file by file. It
 * therefore applies every filter to the rows too, and leaving files out here only saves work.
 */
final class ScanIndex implements FileIndex, FileListing {
    private final Scan scan;

    ScanIndex(Scan scan) {
        this.scan = scan;
    }

    @Override
    public String folder() {
        return LandedFile.display(scan.folders().root());
    }

    @Override
    public List<String> paths() {
        return scan.files().stream().map(LandedFile::path).toList();
    }

    @Override
    public List<LandedFile> versions() {
        return scan.files();
    }

    @Override
    public long settings() {
        return Digest.of(List.of(scan.folders(), scan.options()));
    }

    @Override
    public Seq<PartitionDirectory> listFiles(Seq<Expression> partitionFilters, Seq<Expression> dataFilters) {
        var byFolders = new LinkedHashMap<Map<String, String>, List<LandedFile>>();
        scan.files()
                .forEach(file -> byFolders
                        .computeIfAbsent(scan.folders().of(file.path()), key -> new ArrayList<>())
                        .add(file));
        byFolders
                .keySet()
                .removeIf(Scala.list(dataFilters).stream()
                        .filter(ScanIndex::isSimple)
                        .map(this::rulesOut)
                        .reduce(folders -> false, Predicate::or));
        FileStatus[] files = byFolders.values().stream()
                .flatMap(List::stream)
                .map(file -> new FileStatus(file.size(), false, 0, 0, file.modified(), new Path(file.path())))
                .toArray(FileStatus[]::new);
        return Scala.seq(List.of(PartitionDirectory$.MODULE$.apply(InternalRow.empty(), files)));
    }

    private static boolean isSimple(Expression filter) {
        return filter.deterministic()
                && !filter.references().isEmpty()
                && !filter.exists(part -> part instanceof PlanExpression
                        || (part instanceof Unevaluable && !(part instanceof Attribute)));
    }

    private Predicate<Map<String, String>> rulesOut(Expression filter) {
        List<Attribute> inputs = Scala.list(filter.references().toSeq());
        Supplier<BasePredicate> test = com.google.common.base.Suppliers.memoize(
                () -> org.apache.spark.sql.catalyst.expressions.Predicate.create(filter, Scala.seq(inputs)));
        var values = TextValues.forFolders(scan.options());
        return folders -> {
            if (!inputs.stream().allMatch(input -> folders.containsKey(input.name()))) {
                return false;
            }
            Object[] row = inputs.stream()
                    .map(input -> values.converter(
                                    input.dataType(), scan.options().declares(input.name()))
                            .apply(folders.getOrDefault(input.name(), "")))
                    .toArray();
            return Arrays.stream(row).noneMatch(TextValues::isFailure)
                    && !test.get().eval(new GenericInternalRow(row));
        };
    }

    @Override
    public Seq<Path> rootPaths() {
        return Scala.seq(List.of(new Path(scan.folders().root() + "/")));
    }

    @Override
    public String[] inputFiles() {
        return scan.files().stream()
                .map(file -> new Path(file.path()).toUri().toString())
                .toArray(String[]::new);
    }

    @Override
    public long sizeInBytes() {
        return scan.files().stream().mapToLong(LandedFile::size).sum();
    }

    @Override
    public StructType partitionSchema() {
        return new StructType();
    }

    @Override
    public void refresh() {}
}
