package dev.millrace.engine.storage;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A second process with this one's classes and options. */
final class ChildJvm implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;

    ChildJvm(Class<?> main, Map<String, String> environment, String... arguments) throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.add(ChildJvm.class.getName());
        command.add(main.getName());
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.environment().putAll(environment);
        process = builder.start();
        output = process.inputReader();
    }

    /** Spark's threads would keep a child alive after it has failed, and its parent waiting. */
    public static void main(String[] arguments) {
        try {
            Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, (Object)
                    Arrays.copyOfRange(arguments, 1, arguments.length));
        } catch (ReflectiveOperationException e) {
            System.out.println(ExceptionUtils.getStackTrace(e));
        }
        System.exit(0);
    }

    /** The rest of the next line that starts so. */
    String await(String prefix) throws IOException {
        var skipped = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(prefix)) {
                return line.substring(prefix.length());
            }
            skipped.append(line).append('\n');
        }
        throw new AssertionError("The process ended before it said " + prefix + ":\n" + skipped);
    }

    /** Ends the child's {@link #pause}. */
    void proceed() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    /** For the child: says this, and waits for the parent. */
    static void pause(String line) throws IOException {
        System.out.println(line);
        if (System.in.read() < 0) {
            System.exit(1);
        }
    }

    /** Kills it, with no chance to clean up. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
