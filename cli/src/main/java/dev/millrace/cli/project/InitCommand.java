package dev.millrace.cli.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.OutputOptions;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Writes a small project that runs on this machine and in a cluster.")
public final class InitCommand implements Callable<Integer> {
    private static final List<String> FILES =
            List.of("pipeline.sql", "pipeline.yaml", "kustomization.yaml", "landing/orders-1.json");

    private final Terminal terminal;

    @Parameters(
            arity = "0..1",
            paramLabel = "DIR",
            description = "The folder, which gives the pipeline its name. Default: this one.")
    Path folder = Path.of(".");

    @Mixin
    OutputOptions output;

    public InitCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        String name = ObjectNames.of(
                Objects.toString(folder.toAbsolutePath().normalize().getFileName(), ""));
        List<Path> files =
                FILES.stream().map(file -> folder.resolve(file).normalize()).toList();
        List<String> taken = files.stream()
                .filter(file -> Files.exists(file, LinkOption.NOFOLLOW_LINKS))
                .map(Path::toString)
                .toList();
        if (!taken.isEmpty()) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "Nothing was written, since these exist: " + String.join(", ", taken) + ".",
                    "Name a new folder.");
        }
        try {
            Files.createDirectories(folder.resolve("landing"));
            for (String file : FILES) {
                Files.writeString(
                        folder.resolve(file), template(file).replace("@name@", name), StandardOpenOption.CREATE_NEW);
            }
        } catch (IOException e) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "%s cannot be written (%s).".formatted(folder, e),
                    "Name a folder that you may write to.");
        }
        if (output.isJson()) {
            terminal.json(Map.of(
                    "pipeline",
                    name,
                    "files",
                    files.stream().map(Path::toString).toList()));
        } else {
            files.forEach(terminal.out()::println);
            terminal.err().printf("""

                    In that folder, run it on this machine:
                      %1$s run .
                      %1$s sql 'SELECT * FROM revenue_by_country'
                    or in a cluster that has the operator:
                      kubectl apply -k .
                      %1$s status %2$s
                    """, Terminal.COMMAND, name);
        }
        return Exit.DONE;
    }

    private static String template(String file) throws IOException {
        return Resources.toString(Resources.getResource(InitCommand.class, file), UTF_8);
    }
}
