package dev.millrace.cli;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.plan.Failures;
import dev.millrace.runner.secret.Redaction;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The millrace command. */
@Command(
        name = "millrace",
        description = "Runs declarative data pipelines on Apache Spark and Delta Lake.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        exitCodeListHeading = "%nExit codes:%n",
        exitCodeList = {"0:done", "1:the update or the statement failed", "2:bad usage or definition"})
public final class Main {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int MISTAKE = 2;

    private Main() {}

    public static void main(String[] arguments) {
        System.setProperty("log4j2.configurationFile", "classpath:dev/millrace/cli/log4j2.properties");
        Terminal terminal = new Terminal(
                new PrintWriter(System.out, true, StandardCharsets.UTF_8),
                new PrintWriter(System.err, true, StandardCharsets.UTF_8),
                new CompletableFuture<>());
        // A library that prints must not spoil the JSON.
        System.setErr(Redaction.of(System.err));
        System.setOut(System.err);
        Signals.onStop(terminal.interrupted());
        System.exit(run(terminal, arguments));
    }

    static int run(Terminal terminal, String... arguments) {
        CommandLine command = new CommandLine(new Main())
                .addSubcommand(new RunCommand(terminal))
                .addSubcommand(new ValidateCommand(terminal))
                .addSubcommand(new SqlCommand(terminal))
                .setOut(terminal.out())
                .setErr(terminal.err())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((error, given) -> {
                    terminal.err().println(error.getMessage());
                    CommandLine.UnmatchedArgumentException.printSuggestions(error, terminal.err());
                    terminal.err()
                            .printf(
                                    "See %s --help.%n",
                                    error.getCommandLine().getCommandSpec().qualifiedName());
                    return MISTAKE;
                })
                .setExecutionExceptionHandler((error, failed, parsed) -> {
                    ProblemException known = Failures.explain(error);
                    terminal.error(known.problem(), known.detail());
                    if (failed.getCommand() instanceof Reporting reporting && reporting.printsJson()) {
                        terminal.json(Reporting.of(List.of(known.problem()), List.of()));
                    }
                    LoggerFactory.getLogger(Main.class).error("The command failed.", error);
                    return exitCode(known.problem().reason());
                });
        command.getCommandSpec().version("millrace " + Main.class.getPackage().getImplementationVersion());
        return command.execute(arguments);
    }

    static int exitCode(@Nullable Reason reason) {
        return reason == null ? DONE : reason.isMistake() ? MISTAKE : FAILED;
    }
}
