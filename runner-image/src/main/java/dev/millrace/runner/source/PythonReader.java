package dev.millrace.runner.source;

import dev.millrace.report.Place;
import dev.millrace.runner.definition.Definitions;
import dev.millrace.runner.definition.Findings;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.definition.Snippet;
import java.nio.file.Path;
import java.util.List;

/** Turns a pipeline's Python files into definitions. It is called only if there are any. */
public interface PythonReader {
    /** A script, or a notebook whose cells share their variables. */
    record File(Path path, Place place, List<Snippet> cells) {}

    /** Returns whether every file was read to its end. */
    boolean read(List<File> files, Scope scope, Definitions.Builder out, Findings findings);
}
