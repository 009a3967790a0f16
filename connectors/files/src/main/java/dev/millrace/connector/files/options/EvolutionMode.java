package dev.millrace.connector.files.options;

import java.util.Arrays;
import java.util.List;

/** What a stream does about a column that its schema lacks. */
public enum EvolutionMode {
    ADD("addNewColumns"),
    WIDEN("addNewColumnsWithTypeWidening"),
    RESCUE("rescue"),
    FAIL("failOnNewColumns"),
    NONE("none");

    private final String label;

    EvolutionMode(String label) {
        this.label = label;
    }

    static List<String> labels() {
        return Arrays.stream(values()).map(mode -> mode.label).toList();
    }

    static EvolutionMode named(String name) {
        return Arrays.stream(values())
                .filter(mode -> mode.label.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow();
    }

    public boolean addsColumns() {
        return this == ADD || this == WIDEN;
    }
}
