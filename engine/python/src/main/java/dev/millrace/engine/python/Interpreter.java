package dev.millrace.engine.python;

import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import io.delta.tables.DeltaTable;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The Python program that runs a pipeline's code. */
record Interpreter(String command) {
    /** Where Spark itself looks. */
    static Interpreter of(Map<String, String> settings) {
        return new Interpreter(settings.getOrDefault(
                "spark.pyspark.python", System.getenv().getOrDefault("PYSPARK_PYTHON", "python3")));
    }

    /** Starts a module of Millrace's package, which lies in this jar as Delta's does in its own. */
    Process start(String module, List<String> arguments, Consumer<ProcessBuilder> setUp) {
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(Stream.of(command, "-m", module), arguments.stream())
                .toList());
        Map<String, String> variables = builder.environment();
        variables.merge(
                "PYTHONPATH",
                home(Interpreter.class).resolve("python") + File.pathSeparator + home(DeltaTable.class),
                (users, ours) -> ours + File.pathSeparator + users);
        // Bytecode counts as fresh by the second and the size, which a quick edit may both keep.
        variables.putAll(Map.of(
                "PYTHONDONTWRITEBYTECODE", "1", "PYTHONSAFEPATH", "1", "PYTHONUNBUFFERED", "1", "PYTHONUTF8", "1"));
        setUp.accept(builder);
        try {
            return builder.start();
        } catch (IOException e) {
            throw new ProblemException(unusable("cannot be started"));
        }
    }

    Problem unusable(String why) {
        return new Problem(
                Reason.PythonUnavailable,
                "The pipeline has Python code, and %s %s.".formatted(command, why),
                "With Python 3.11 or later, run: python3 -m venv venv && venv/bin/pip install 'pyspark==4.1.*' 'pandas<3' pyarrow"
                        + " && export PYSPARK_PYTHON=$PWD/venv/bin/python",
                null);
    }

    private static Path home(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }
}
