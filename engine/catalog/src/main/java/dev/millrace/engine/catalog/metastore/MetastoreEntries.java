package dev.millrace.engine.catalog.metastore;

import dev.millrace.engine.model.TableName;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/** A pipeline's entries in a metastore. One that anybody else has made is never changed. */
public record MetastoreEntries(Metastore metastore, String pipeline) {
    /** Throws unless the name is free, or is that of the table in this folder. */
    public void requireFree(TableName name, Path folder) {
        metastore.checkName(name);
        find(name, folder);
    }

    public void publish(TableName name, TableDescription table) {
        Optional<MetastoreEntry> listed = find(name, table.folder());
        if (listed.isEmpty()) {
            metastore.create(name, table);
        } else if (listed.get().owner().isPresent() && !listed.get().describes(table)) {
            // The table is ours, so any other pipeline that has listed it was its previous owner.
            metastore.replace(name, table);
        }
    }

    public void withdraw(TableName name, Path folder) {
        if (metastore
                .find(name)
                .filter(listed -> listed.isDeltaAt(folder) && isOurs(listed))
                .isPresent()) {
            metastore.remove(name);
        }
    }

    private boolean isOurs(MetastoreEntry listed) {
        return listed.owner().equals(Optional.of(pipeline));
    }

    private Optional<MetastoreEntry> find(TableName name, Path folder) {
        Optional<MetastoreEntry> found = metastore.find(name);
        found.filter(listed -> !listed.isDeltaAt(folder)).ifPresent(other -> {
            throw new ProblemException(
                    Reason.TableOwnedElsewhere,
                    "The catalog already lists %s%s%s."
                            .formatted(
                                    name,
                                    other.location() == null ? " as a view" : ", at " + other.location(),
                                    other.owner()
                                            .map(owner -> ", for the pipeline " + owner)
                                            .orElse("")),
                    "Give this dataset another name or schema, or drop that entry first.");
        });
        return found;
    }
}
