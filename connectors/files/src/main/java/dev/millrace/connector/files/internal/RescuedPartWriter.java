package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Suppliers;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.engine.spark.Scala;
import java.io.Closeable;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.json.StructsToJsonEvaluator;
import scala.Option;

/** Writes one slice's part for {@link RescueTarget}. A column that the query does not use stays out of it. */
final class RescuedPartWriter implements Closeable {
    private final RescueTarget rescueTarget;
    private final RowLayout layout;
    private final FileSlice slice;
    private final boolean usesAll;
    private final Supplier<String> name = Suppliers.memoize(() -> UUID.randomUUID() + ".json");
    private final Supplier<StructsToJsonEvaluator> json;
    private final JsonLinesFile out;
    private long rows;

    RescuedPartWriter(RescueTarget rescueTarget, RowLayout layout, FileSlice slice) {
        this.rescueTarget = rescueTarget;
        this.layout = layout;
        this.slice = slice;
        this.usesAll = layout.options().rescuedColumn().filter(this::isUsed).isPresent();
        this.json = Suppliers.memoize(() -> new StructsToJsonEvaluator(
                Scala.scalaMap(Map.of()),
                layout.required(),
                Option.apply(layout.options().zone())));
        this.out = new JsonLinesFile(
                () -> new Path(rescueTarget.folder(), name.get()),
                slice.hadoop(),
                "Its rescued values could not be written to " + rescueTarget.folder(),
                "Check that the pipeline's storage can be reached and written to.");
    }

    void take(ObjectNode leftovers, String place, InternalRow row) {
        ObjectNode values = leftovers.deepCopy();
        values.properties()
                .removeIf(field -> !usesAll
                        && !field.getKey().equals(layout.options().corruptColumn())
                        && TypeMerger.indexOf(layout.schema(), field.getKey(), false) >= 0
                        && !isUsed(field.getKey()));
        if (values.isEmpty()) {
            return;
        }
        ObjectNode copy = JsonNodeFactory.instance
                .objectNode()
                .put("file", LandedFile.display(slice.path()))
                .put("place", place)
                .put("rescued", values.toString());
        if (!rescueTarget.cover().hides()) {
            copy.put("row", json.get().evaluate(row).toString());
        }
        out.write(rescueTarget.cover().over(copy));
        rows++;
    }

    @Override
    public void close() {
        out.close();
        if (rows > 0) {
            rescueTarget
                    .parts()
                    .add(new RescueTarget.Part(
                            slice.version(),
                            layout.scan(),
                            layout.required().toDDL(),
                            slice.file().start(),
                            slice.file().start() + slice.file().length(),
                            rows,
                            name.get()));
            rows = 0;
        }
    }

    private boolean isUsed(String column) {
        return TypeMerger.indexOf(layout.required(), column, false) >= 0;
    }
}
