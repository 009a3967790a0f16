package dev.millrace.cli.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.cli.terminal.EmbeddedSparkCommand;
import dev.millrace.cli.terminal.Exit;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.protocol.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Callable;
import org.apache.hadoop.security.UserGroupInformation;
import picocli.CommandLine.Command;

@Command(name = StorageTaskCommand.NAME, hidden = true, description = "Does in a pod what another command has sent it.")
public final class StorageTaskCommand implements Callable<Integer>, EmbeddedSparkCommand {
    static final String NAME = "errand";

    private final Terminal terminal;

    public StorageTaskCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        String line = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
        StorageTask.Request request = Json.MAPPER.readValue(line, StorageTask.Request.class);
        // Hadoop's own login fails for a uid that /etc/passwd lacks, and a pod may be given any.
        UserGroupInformation.setLoginUser(UserGroupInformation.createRemoteUser("millrace"));
        request.errand().run(request.lake(), terminal);
        return Exit.DONE;
    }
}
