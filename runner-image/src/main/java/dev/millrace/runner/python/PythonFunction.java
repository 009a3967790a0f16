package dev.millrace.runner.python;

import java.util.List;

/** A function in the Python process. It tells the call what it gives or raises. */
public interface PythonFunction {
    void apply(Call call, List<Object> arguments);
}
