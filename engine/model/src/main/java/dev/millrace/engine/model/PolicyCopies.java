package dev.millrace.engine.model;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Where a table holds masked values outside their own columns. It is stored with the policy. Names are in lower case.
 *
 * @param rescued columns of rescued data, which is JSON with a field for each value
 * @param raw columns in which such a value cannot be told from others, as in a malformed record
 * @param fields what masked columns were called in their sources
 * @param inherited for the quarantine table of a dataset that is not published, the masks of the tables that it feeds
 */
public record PolicyCopies(Set<String> rescued, Set<String> raw, Set<String> fields, List<Policy.Call> inherited) {
    public static final PolicyCopies NONE = new PolicyCopies(Set.of(), Set.of(), Set.of(), List.of());

    /** Columns of these names count for every policy, whether or not they are stored with it. */
    public static final PolicyCopies USUAL =
            new PolicyCopies(Set.of("_rescued_data"), Set.of("_corrupt_record"), Set.of(), List.of());

    public PolicyCopies {
        rescued = new TreeSet<>(rescued);
        raw = new TreeSet<>(raw);
        fields = new TreeSet<>(fields);
        inherited = inherited.stream().distinct().toList();
    }

    public PolicyCopies plus(PolicyCopies other) {
        return new PolicyCopies(
                union(rescued, other.rescued),
                union(raw, other.raw),
                union(fields, other.fields),
                Stream.concat(inherited.stream(), other.inherited.stream()).toList());
    }

    public PolicyCopies withoutInherited() {
        return new PolicyCopies(rescued, raw, fields, List.of());
    }

    public boolean isCopy(String column) {
        return rescued.contains(column) || raw.contains(column);
    }

    private static Set<String> union(Set<String> some, Set<String> others) {
        return Stream.concat(some.stream(), others.stream()).collect(Collectors.toSet());
    }
}
