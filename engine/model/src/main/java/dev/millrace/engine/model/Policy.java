package dev.millrace.engine.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.millrace.protocol.Json;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A dataset's row filter and masks, with all that it takes to evaluate them. It is stored with the dataset, as JSON.
 *
 * @param masks by column, in lower case
 * @param hidden columns that had a mask when they left the definition. Old rows and old versions still hold their values, so
 *     they are read as NULL.
 * @param functions by full name, those that others call included
 * @param copies null if there are none but the usual ones
 */
public record Policy(
        @Nullable Call filter,
        Map<String, Call> masks,
        Set<String> hidden,
        Map<String, Function> functions,
        @Nullable PolicyCopies copies) {
    public static final Policy NONE = new Policy(null, Map.of(), Set.of(), Map.of(), null);

    /** Each argument is a column or a constant, in SQL. A mask's first is its own column. */
    public record Call(String function, List<String> arguments) {}

    /** Names in the body start from the catalog and the schema. */
    public record Function(
            String name,
            List<Parameter> parameters,
            @Nullable String returns,
            String body,
            String catalog,
            String schema) {
        public Scope scope() {
            return new Scope(catalog, schema, Map.of());
        }

        /** As an expression: it may also be a query of one value. */
        public Snippet expression() {
            return Snippet.of("(" + body + "\n)", Place.of("the function " + name));
        }
    }

    public record Parameter(String name, String type) {}

    public Policy {
        masks = new TreeMap<>(masks);
        hidden = new TreeSet<>(hidden);
        functions = new TreeMap<>(functions);
        boolean inherits = copies != null && !copies.inherited().isEmpty();
        if (PolicyCopies.NONE.equals(copies) || (masks.isEmpty() && hidden.isEmpty() && !inherits)) {
            copies = null;
        }
    }

    /** What this release does not understand may restrict something, so it is refused and not passed over. */
    public static Policy of(Map<String, String> properties, String dataset) {
        String stored = properties.get(TableProperties.POLICY);
        try {
            return stored == null
                    ? NONE
                    : Json.MAPPER
                            .readerFor(Policy.class)
                            .with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                            .readValue(stored);
        } catch (JsonProcessingException e) {
            throw new ProblemException(
                    Reason.AccessDenied,
                    "The row filter and masks that are stored with %s cannot be understood, so it cannot be read."
                            .formatted(dataset),
                    "Use the release of Millrace that wrote them, or a later one.");
        }
    }

    public boolean restricts() {
        return !equals(NONE);
    }

    /** The usual copies, and those that are stored. */
    public PolicyCopies allCopies() {
        return PolicyCopies.USUAL.plus(storedCopies());
    }

    private PolicyCopies storedCopies() {
        return Objects.requireNonNullElse(copies, PolicyCopies.NONE);
    }

    /** Its own masks and those that it has inherited. */
    public List<Call> allMasks() {
        return Stream.concat(masks.values().stream(), storedCopies().inherited().stream())
                .toList();
    }

    public boolean masksColumns() {
        return !allMasks().isEmpty() || !hidden.isEmpty();
    }

    /** With these copies too, and the functions that their inherited masks need. */
    public Policy plus(PolicyCopies more, Map<String, Function> needed) {
        Map<String, Function> all = new HashMap<>(needed);
        all.putAll(functions);
        return new Policy(filter, masks, hidden, all, storedCopies().plus(more));
    }

    public Policy withoutInherited() {
        return new Policy(filter, masks, hidden, functions, storedCopies().withoutInherited());
    }

    /** With the masks that the earlier one has inherited. */
    public Policy inheriting(Policy earlier) {
        PolicyCopies theirs = earlier.storedCopies();
        return theirs.inherited().isEmpty() ? this : plus(theirs, earlier.functions);
    }

    /** These properties, with this policy in the place of any other. */
    public Map<String, String> storedIn(Map<String, String> properties) {
        Map<String, String> all = new HashMap<>(properties);
        all.compute(
                TableProperties.POLICY,
                (key, old) -> restricts() ? Json.MAPPER.valueToTree(this).toString() : null);
        return all;
    }

    /** What to store in the place of the earlier one, for a table whose definition now has these columns. */
    public Policy succeeding(Policy earlier, Set<String> columns) {
        Set<String> gone = new TreeSet<>(earlier.hidden);
        gone.addAll(earlier.masks.keySet());
        gone.removeIf(column -> masks.containsKey(column) || columns.stream().anyMatch(column::equalsIgnoreCase));
        // Old rows keep their copies where they were written.
        return new Policy(
                filter,
                masks,
                gone,
                functions,
                storedCopies().plus(earlier.storedCopies().withoutInherited()));
    }
}
