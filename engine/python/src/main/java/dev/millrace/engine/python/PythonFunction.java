package dev.millrace.engine.python;

import java.util.List;

/** A function in the Python process. It tells the call what it gives or raises. */
public interface PythonFunction {
    void apply(PythonCall call, List<Object> arguments);
}
