package dev.millrace.operator.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.kubernetes.naming.Names;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NamesTest {
    @Test
    void turnsAnyLegalNameIntoADistinctDnsLabel() {
        var random = new Random(7);
        var names = new HashSet<>(List.of("a.b", "a-b", "0", "x".repeat(252) + "a", "x".repeat(252) + "b"));
        while (names.size() < 2000) {
            names.add(IntStream.range(0, 1 + random.nextInt(80))
                    .mapToObj(i -> List.of("a", "7", "a.b", "a-b").get(random.nextInt(4)))
                    .collect(Collectors.joining()));
        }

        assertThat(names.stream().map(name -> Names.label(name, "-12")))
                .doesNotHaveDuplicates()
                .allMatch(label -> label.matches("[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"));
        assertThat(names.stream().map(Names::labelValue))
                .doesNotHaveDuplicates()
                .allMatch(value -> value.matches("[a-z0-9]([-.a-z0-9]{0,61}[a-z0-9])?"));
    }
}
