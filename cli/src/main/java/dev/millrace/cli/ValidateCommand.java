package dev.millrace.cli;

import dev.millrace.api.PipelineSpec;
import dev.millrace.protocol.PipelineBundle;
import dev.millrace.protocol.UpdateRequest;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Report;
import dev.millrace.report.UpdateState;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.graph.SyntaxCheck;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "validate", description = "Checks a pipeline, and writes nothing.")
final class ValidateCommand implements Callable<Integer>, Reporting {
    private final Terminal terminal;

    @Mixin
    PipelineOptions pipeline;

    @Mixin
    CommonOptions options;

    @Option(names = "--syntax-only", description = "Checks each statement alone, with no data, parameters or Spark.")
    boolean syntaxOnly;

    ValidateCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public boolean printsJson() {
        return options.isJson();
    }

    @Override
    public Integer call() {
        PipelineBundle bundle = pipeline.load(PipelineSpec.Mode.Triggered, false);
        Report report = syntaxOnly
                ? syntax(bundle)
                : new LocalUpdate(terminal, options, bundle, UpdateRequest.Selection.ALL, true).await();
        if (options.isJson()) {
            terminal.json(report);
        } else if (report.state() == UpdateState.Completed) {
            terminal.out().println(syntaxOnly ? "The syntax is valid." : "The pipeline is valid.");
        }
        return report.state() == UpdateState.Canceled ? Main.FAILED : Main.exitCode(report.reason());
    }

    private Report syntax(PipelineBundle bundle) {
        Map<String, String> configuration = new HashMap<>(bundle.spec().configuration());
        configuration.putAll(options.settings);
        Findings findings = SyntaxCheck.of(bundle, configuration);
        List<Problem> problems =
                findings.errors().stream().map(ProblemException::problem).toList();
        findings.warnings().forEach(terminal::warning);
        problems.forEach(problem -> terminal.error(problem, null));
        return Reporting.of(problems, findings.warnings());
    }
}
