package dev.millrace.engine.flows.incremental;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a materialized view's rows were made of. It is committed with them, as Delta transaction identifiers, whose keys
 * are a stored format.
 *
 * @param query a hash of the plan, the rules and the table's columns; and so of the settings, of which tables are read,
 *     and of the files that are
 * @param sources the version of each table, by its id
 * @param version the view's own version after that commit
 * @param maintained whether the rows were made so that changes can be applied to them
 */
record RefreshBasis(
        long query,
        long settings,
        long tables,
        long files,
        Map<String, Long> sources,
        long version,
        boolean maintained,
        Map<Integer, GroupStore.Kept> groups) {

    private static final String KEY = "millrace-view/";
    private static final String SOURCE = KEY + "source/";

    /** Delta never forgets a key, so the sources may include some of an earlier query. */
    static Optional<RefreshBasis> of(Map<String, Long> marks) {
        if (!marks.containsKey(KEY + "query")) {
            return Optional.empty();
        }
        java.util.function.ToLongFunction<String> mark = name -> marks.getOrDefault(KEY + name, 0L);
        Map<String, Long> sources = new HashMap<>();
        marks.forEach((key, version) -> {
            if (key.startsWith(SOURCE)) {
                sources.put(key.substring(SOURCE.length()), version);
            }
        });
        Map<Integer, GroupStore.Kept> groups = new TreeMap<>();
        for (int i = 0; i < mark.applyAsLong("groupings"); i++) {
            groups.put(i, new GroupStore.Kept(mark.applyAsLong("groups/" + i), mark.applyAsLong("groupBytes/" + i)));
        }
        return Optional.of(new RefreshBasis(
                mark.applyAsLong("query"),
                mark.applyAsLong("settings"),
                mark.applyAsLong("tables"),
                mark.applyAsLong("files"),
                sources,
                mark.applyAsLong("version"),
                mark.applyAsLong("maintained") == 1,
                groups));
    }

    RefreshBasis withGroups(Map<Integer, GroupStore.Kept> kept) {
        return new RefreshBasis(query, settings, tables, files, sources, version, true, kept);
    }

    /** For the commit that makes this version of the view. */
    Map<String, Long> marks(long committed) {
        Map<String, Long> marks = new TreeMap<>(Map.of(
                KEY + "query", query,
                KEY + "settings", settings,
                KEY + "tables", tables,
                KEY + "files", files,
                KEY + "version", committed,
                KEY + "maintained", maintained ? 1L : 0L,
                KEY + "groupings", (long) groups.size()));
        sources.forEach((id, read) -> marks.put(SOURCE + id, read));
        groups.forEach((number, kept) -> {
            marks.put(KEY + "groups/" + number, kept.token());
            marks.put(KEY + "groupBytes/" + number, kept.bytes());
        });
        return marks;
    }
}
