package dev.millrace.engine.table;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.millrace.engine.model.text.Digest;
import dev.millrace.engine.spark.lineage.AddedColumns;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The columns by which a flow's rows can be known again: all but those from the clock or from chance. Names are in lower case.
 * This is a stored format.
 *
 * @param constants each with a digest of its value, which may be a secret
 */
public record WrittenColumns(Set<String> fromSource, Map<String, Long> constants) {
    public static WrittenColumns of(Dataset<Row> query) {
        AddedColumns columns = AddedColumns.of(query);
        return new WrittenColumns(
                columns.fromSource(), Map.copyOf(Maps.transformValues(columns.constants(), Digest::of)));
    }

    Set<String> all() {
        return Sets.union(fromSource, constants.keySet());
    }

    /**
     * The columns in which the two flows agree if they write the same row of their source. With {@code 'eu' AS region} in both,
     * and {@code 'live' AS origin} in one and {@code 'history' AS origin} in the other, those have the region and not the origin.
     */
    Set<String> sharedWith(WrittenColumns other) {
        if (Collections.disjoint(fromSource, other.fromSource)) {
            return all();
        }
        return Sets.union(
                Sets.intersection(fromSource, other.fromSource),
                Sets.filter(
                        constants.keySet(), name -> Objects.equals(constants.get(name), other.constants.get(name))));
    }
}
