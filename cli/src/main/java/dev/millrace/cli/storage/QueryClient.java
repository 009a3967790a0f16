package dev.millrace.cli.storage;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.cli.terminal.Terminal;
import dev.millrace.protocol.Json;
import dev.millrace.protocol.QueryApi;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Sends a query to the query service, and prints its rows as a local one's. */
record QueryClient(URI server, String token, Terminal terminal) {
    private static final Duration CONNECT = Duration.ofSeconds(20);

    void print(String statement, boolean json) {
        if (!String.valueOf(server.getScheme()).matches("https?") || server.getHost() == null) {
            throw new ProblemException(
                    Reason.InvalidOption, "--server is not a URL.", "Write it as in https://query.example.com.");
        } else if (!token.matches("\\p{Graph}+")) {
            throw new ProblemException(
                    Reason.InvalidOption,
                    "The token is empty, or is more than one word.",
                    "Save only the token in its file.");
        } else if (server.getScheme().equals("http") && !server.getHost().matches("localhost|127\\.[0-9.]+|\\[::1]")) {
            terminal.note(
                    "The token and the rows travel unencrypted. Outside the cluster, use https or a forwarded port.");
        }
        try {
            HttpResponse<String> response = send(new QueryApi.Request(statement, !json));
            if (response.statusCode() != 200) {
                throw new ProblemException(Optional.ofNullable(Json.MAPPER.readValue(response.body(), Problem.class))
                        .filter(problem ->
                                problem.reason() != null && problem.message() != null && problem.remedy() != null)
                        .orElseThrow(() -> new IOException("it answered with the status " + response.statusCode())));
            } else if (json) {
                printRows(response.body());
            } else {
                SqlScript.print(Json.MAPPER.readValue(response.body(), QueryApi.Answer.class), terminal);
            }
        } catch (IOException | InterruptedException e) {
            String cause = e instanceof JsonProcessingException
                    ? "its answer is not the service's"
                    : Objects.requireNonNullElse(e.getMessage(), e.getClass().getSimpleName());
            throw new ProblemException(
                    Reason.ServiceUnavailable,
                    "No query service answered at %s: %s.".formatted(server, cause),
                    "Check the URL, and that the chart has queryService.enabled.");
        }
    }

    private HttpResponse<String> send(QueryApi.Request request) throws IOException, InterruptedException {
        return HttpClient.newBuilder()
                .connectTimeout(CONNECT)
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(
                        HttpRequest.newBuilder(URI.create(StringUtils.stripEnd(server.toString(), "/") + QueryApi.PATH))
                                .header("Authorization", "Bearer " + token)
                                .header("Content-Type", "application/json")
                                .POST(HttpRequest.BodyPublishers.ofByteArray(Json.MAPPER.writeValueAsBytes(request)))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
    }

    /** Each as it was sent, so that no number is rounded on the way. */
    private void printRows(String answer) throws IOException {
        try (JsonParser parser = Json.MAPPER.createParser(answer.toCharArray())) {
            while (parser.nextToken() != null) {
                if (parser.isExpectedStartObjectToken()
                        && parser.getParsingContext().pathAsPointer().toString().startsWith("/rows/")) {
                    int start = (int) parser.currentTokenLocation().getCharOffset();
                    terminal.out().println(answer.substring(start, (int)
                            parser.skipChildren().currentLocation().getCharOffset()));
                }
            }
        }
    }
}
