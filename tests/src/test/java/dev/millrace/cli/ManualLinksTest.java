package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualLinksTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Path INDEX = ROOT.resolve("docs/README.md");
    private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]*)#?([^)\\s]*)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");
    private static final Pattern MENTION = Pattern.compile("docs/[\\w/-]+\\.md");

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        for (Path page : files(".md")) {
            for (MatchResult link : find(LINK, page)) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(target).as("a link in %s", page).exists();
                if (!link.group(2).isEmpty()) {
                    assertThat(find(HEADING, target))
                            .as("a link in %s to %s", page, target)
                            .map(heading -> anchor(heading.group(1)))
                            .contains(link.group(2));
                }
            }
        }
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        assertThat(find(LINK, INDEX))
                .map(link -> INDEX.resolveSibling(link.group(1)))
                .containsAll(files(".md").stream()
                        .filter(page -> page.startsWith(INDEX.getParent()) && !page.equals(INDEX))
                        .toList());
    }

    @Test
    void everyPageThatTheCodeNamesExists() throws IOException {
        for (Path source : files(".java", ".py", ".yaml")) {
            for (MatchResult mention : find(MENTION, source)) {
                assertThat(ROOT.resolve(mention.group()))
                        .as("named in %s", source)
                        .exists();
            }
        }
    }

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
    }

    private static List<MatchResult> find(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file)).results().toList();
    }

    private static List<Path> files(String... endings) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> !("/" + ROOT.relativize(file)).contains("/target/"))
                    .filter(file -> Stream.of(endings).anyMatch(file.toString()::endsWith))
                    .toList();
        }
    }
}
