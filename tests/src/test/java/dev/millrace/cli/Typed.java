package dev.millrace.cli;

import java.util.Arrays;

/** The command with exactly these arguments, in this JVM. */
final class Typed {
    private Typed() {}

    static Workspace.Result millrace(Object... arguments) {
        return Workspace.launch(Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new))
                .await();
    }
}
