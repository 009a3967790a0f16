package dev.millrace.studio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LabelSelectorTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' '                                | true
            team=sales                         | true
            team == sales                      | true
            team=sale                          | false
            team!=sales                        | false
            owner!=ann                         | true
            team                               | true
            !team                              | false
            !owner                             | true
            example.com/tier=                  | true
            owner=                             | false
            team in (hr, sales),!owner         | true
            team notin (hr,sales)              | false
            owner notin (ann)                  | true
            team in (sales,hr), owner in (a,b) | false
            """)
    void matchesAsKubectlDoes(String selector, boolean matches) {
        assertThat(LabelSelector.parse(selector).test(Map.of("team", "sales", "example.com/tier", "")))
                .isEqualTo(matches);
    }

    @ParameterizedTest
    @ValueSource(strings = {"=sales", "team in (a", "team=a b", "team,", "team in a", "!team=a"})
    void refusesWhatIsNoSelector(String selector) {
        assertThatThrownBy(() -> LabelSelector.parse(selector)).hasMessageContaining("is not a label selector");
    }
}
