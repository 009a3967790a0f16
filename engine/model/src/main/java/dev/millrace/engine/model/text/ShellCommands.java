package dev.millrace.engine.model.text;

/** Writes the commands that messages offer. */
public final class ShellCommands {
    private ShellCommands() {}

    /** The text as one word of a shell's command. */
    public static String word(String text) {
        return text.matches("[\\w@:/.=-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
