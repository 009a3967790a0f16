package com.example.feed;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.millrace.connector.api.PollingSource;
import dev.millrace.connector.api.ReadContext;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * One feed. {@code GET URL?limit=2&after=7} answers {@code {"fields": ["id"], "rows": [["8"], ["9"]], "next": "9"}}.
 *
 * @param url as the user has written it, and so without the value of any secret
 */
record FeedSource(String url, Map<String, String> options) implements PollingSource {
    private static final int PAGE_ROWS = 10_000;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().connectTimeout(TIMEOUT).build();
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Answer(List<String> fields, List<List<String>> rows, String next) {
        StructType columns() {
            return DataTypes.createStructType(fields.stream()
                    .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true))
                    .toList());
        }
    }

    @Override
    public String identity() {
        return "feed[" + url + "]";
    }

    @Override
    public StructType columns(ReadContext context) throws IOException {
        return get(context, "limit=0").columns();
    }

    @Override
    public Page poll(ReadContext context, @Nullable String position) throws IOException {
        String after = position == null ? "" : "&after=" + URLEncoder.encode(position, StandardCharsets.UTF_8);
        Answer answer = get(context, "limit=" + PAGE_ROWS + after);
        List<Row> rows = answer.rows().stream()
                .map(values -> RowFactory.create(values.toArray()))
                .toList();
        return new Page(answer.columns(), rows, answer.next(), rows.size() == PAGE_ROWS);
    }

    private Answer get(ReadContext context, String query) throws IOException {
        Map<String, String> ready = context.withSecrets(options);
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create(ready.get("url") + (url.contains("?") ? "&" : "?") + query))
                .timeout(TIMEOUT);
        if (ready.containsKey("token")) {
            request.header("Authorization", "Bearer " + ready.get("token"));
        }
        try {
            HttpResponse<String> response = CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() == 401) {
                throw new ProblemException(
                        Reason.AccessDenied,
                        label() + " refused the token: " + response.body(),
                        "Correct the option token.");
            } else if (response.statusCode() != 200) {
                throw new IOException("It answered with the status " + response.statusCode());
            }
            return JSON.readValue(response.body(), Answer.class);
        } catch (JsonProcessingException e) {
            // The parser's message may quote a row, and an error's message reaches the Pipeline's status.
            throw new IOException("Its answer is not a page of a feed");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
