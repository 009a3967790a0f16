package dev.millrace.runner.catalog.metastore;

import dev.millrace.api.CatalogSpec;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.storage.TableName;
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

    Optional<Listing> find(TableName name);

    List<String> schemas();

    /** None if there is no such schema. */
    List<String> tables(String schema);

    /** Throws unless a table of this name could be listed. */
    void checkName(TableName name);

    /** Makes the schema too, if need be. Fails if the name is taken. */
    void create(TableName name, Description table);

    void replace(TableName name, Description table);

    /** Leaves the files alone. */
    void remove(TableName name);
}
