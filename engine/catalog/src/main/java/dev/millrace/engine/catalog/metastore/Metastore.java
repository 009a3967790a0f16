package dev.millrace.engine.catalog.metastore;

import dev.millrace.api.CatalogSpec;
import dev.millrace.engine.model.TableName;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Optional;

/** A service in which other engines look tables up. It holds only their names, places and descriptions. */
public interface Metastore {
    /** Does no I/O. Empty for a catalog that is only a storage root. */
    static Optional<Metastore> of(CatalogSpec spec) {
        if (spec.hive() != null && spec.unity() != null) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "The catalog " + spec.name() + " has both hive and unity.",
                    "Keep one of them.");
        }
        return spec.hive() != null
                ? Optional.of(new HiveMetastore(spec.name(), spec.hive()))
                : Optional.ofNullable(spec.unity()).map(unity -> new UnityCatalog(spec.name(), unity));
    }

    Optional<MetastoreEntry> find(TableName name);

    List<String> schemas();

    /** None if there is no such schema. */
    List<String> tables(String schema);

    /** Throws unless a table of this name could be listed. */
    void checkName(TableName name);

    /** Makes the schema too, if need be. Fails if the name is taken. */
    void create(TableName name, TableDescription table);

    void replace(TableName name, TableDescription table);

    /** Leaves the files alone. */
    void remove(TableName name);
}
