package dev.millrace.engine.table.cdc;

import dev.millrace.protocol.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.types.UTF8String;

/** What docs/build/cdc.md says, done the plain way: all events in memory, one after another in sequence order. */
record Model(int scdType, boolean truncates, boolean ignoresNulls, boolean tracksB) {
    private static final Comparator<Event> TIE =
            Comparator.comparing((Event event) -> event.op().equals("U")).thenComparing(Event::hash);

    /** @param op U, D or T */
    record Event(Integer id, int seq, String op, String a, String b) {
        List<Integer> place() {
            return Arrays.asList(id, seq);
        }

        /** As the table of ties has it. */
        List<Object> asLoser() {
            return op.equals("D") ? Arrays.asList(id, null, null, seq, true) : Arrays.asList(id, a, b, seq, false);
        }

        long hash() {
            Map<String, Object> row = new LinkedHashMap<>();
            row.put("id", id);
            row.put("a", a);
            row.put("b", b);
            row.values().removeIf(Objects::isNull);
            return XXH64.hashUTF8String(
                    UTF8String.fromString(Json.MAPPER.valueToTree(row).toString()), 42);
        }
    }

    String clauses() {
        return (ignoresNulls ? "IGNORE NULL UPDATES " : "")
                + "APPLY AS DELETE WHEN op = 'D' "
                + (truncates ? "APPLY AS TRUNCATE WHEN op = 'T' " : "")
                + "SEQUENCE BY seq COLUMNS id, a, b STORED AS SCD TYPE " + scdType
                + (tracksB ? "" : " TRACK HISTORY ON * EXCEPT (b)");
    }

    static Set<List<Object>> losers(List<Event> events) {
        Set<List<Object>> losers = new HashSet<>();
        events.stream()
                .filter(event -> !event.op().equals("T"))
                .collect(Collectors.groupingBy(Event::place))
                .values()
                .forEach(tied -> tied.stream()
                        .map(Event::asLoser)
                        .filter(row -> !row.equals(Collections.max(tied, TIE).asLoser()))
                        .forEach(losers::add));
        return losers;
    }

    List<List<Object>> rows(List<Event> events) {
        int cut = events.stream()
                .filter(event -> truncates && event.op().equals("T"))
                .mapToInt(Event::seq)
                .max()
                .orElse(0);
        Map<Integer, TreeMap<Integer, Event>> byKey = new HashMap<>();
        events.stream()
                .filter(event -> !event.op().equals("T") && event.seq() >= cut)
                .forEach(event -> byKey.computeIfAbsent(event.id(), id -> new TreeMap<>())
                        .merge(event.seq(), event, (first, second) -> TIE.compare(first, second) < 0 ? second : first));
        return byKey.values().stream()
                .flatMap(ofKey -> play(ofKey.values()).stream())
                .toList();
    }

    private List<List<Object>> play(Collection<Event> events) {
        List<List<Object>> rows = new ArrayList<>();
        List<Object> open = null;
        for (Event event : events) {
            boolean deletes = event.op().equals("D");
            Object a = event.a() == null && ignoresNulls && open != null ? open.get(1) : event.a();
            Object b = event.b() == null && ignoresNulls && open != null ? open.get(2) : event.b();
            if (open != null
                    && (deletes || !Objects.equals(a, open.get(1)) || (tracksB && !Objects.equals(b, open.get(2))))) {
                open.set(4, event.seq());
                open = null;
            }
            if (open != null) {
                open.set(2, b);
            } else if (!deletes) {
                open = Arrays.asList(event.id(), a, b, event.seq(), null);
                rows.add(open);
            }
        }
        return scdType == 2 ? rows : open == null ? List.of() : List.of(open.subList(0, 3));
    }
}
