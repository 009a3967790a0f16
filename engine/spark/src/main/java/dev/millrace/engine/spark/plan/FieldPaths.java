package dev.millrace.engine.spark.plan;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Parts of a value, each by the names that lead to it, in lower case and with dots. The empty path is the whole value. */
public record FieldPaths(Set<String> paths) {
    public static final FieldPaths NONE = new FieldPaths(Set.of());
    public static final FieldPaths WHOLE = new FieldPaths(Set.of(""));

    public static FieldPaths all(Collection<FieldPaths> parts) {
        return new FieldPaths(
                parts.stream().flatMap(part -> part.paths.stream()).collect(Collectors.toSet()));
    }

    /** Those of a column that has its values from this position of each branch. */
    public static FieldPaths at(int position, List<List<FieldPaths>> branches) {
        return all(branches.stream().map(branch -> branch.get(position)).toList());
    }

    public boolean isEmpty() {
        return paths.isEmpty();
    }

    /** Those that lie in this field, as parts of it. */
    public FieldPaths in(String field) {
        String name = field.toLowerCase(Locale.ROOT);
        return new FieldPaths(paths.stream()
                .filter(path -> path.isEmpty() || (path + ".").startsWith(name + "."))
                .map(path -> path.substring(Math.min(path.length(), name.length() + 1)))
                .collect(Collectors.toSet()));
    }

    /** The same, as parts of what has the value in this field. */
    public FieldPaths under(String field) {
        String name = field.toLowerCase(Locale.ROOT);
        return new FieldPaths(paths.stream()
                .map(path -> path.isEmpty() ? name : name + "." + path)
                .collect(Collectors.toSet()));
    }
}
