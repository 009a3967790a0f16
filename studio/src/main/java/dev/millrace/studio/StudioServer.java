package dev.millrace.studio;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.millrace.http.HttpException;
import dev.millrace.http.HttpService;
import dev.millrace.http.Request;
import dev.millrace.http.Response;
import dev.millrace.http.Routes;
import dev.millrace.http.ServerSettings;
import dev.millrace.protocol.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Serves the console's page, and below {@code /api/} what it asks for. It has a few threads of its own, so that visitors cannot
 * delay an update.
 *
 * <pre>
 * viewer
 * pipelines?search=&amp;selector=&amp;namespace=&amp;serviceAccount=&amp;state=&amp;page=
 * pipelines/{namespace}/{name}[/graph|/updates]
 * updates/{namespace}/{name}[/errors]
 * </pre>
 */
public final class StudioServer implements Routes {
    private static final int MAX_URL = 2048;
    private static final String API = "/api/";
    private static final Pattern OBJECT =
            Pattern.compile("(pipelines|updates)/([a-z0-9-]{1,63})/([a-z0-9.-]{1,253})(|/[a-z]+)");

    /** With Trusted Types required and no policy allowed, the browser refuses to parse any string as HTML. */
    private static final Map<String, String> HEADERS = Map.of(
            "Content-Security-Policy",
                    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
                            + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
                            + " require-trusted-types-for 'script'; trusted-types 'none'",
            "X-Content-Type-Options", "nosniff",
            "Cross-Origin-Resource-Policy", "same-origin",
            "Referrer-Policy", "no-referrer",
            "Cache-Control", "no-store");

    private final Function<Request, StudioBackend> signIn;

    private StudioServer(Function<Request, StudioBackend> signIn) {
        this.signIn = signIn;
    }

    /** The function gives the backend as a request's sender may see it, or throws an {@link HttpException}. */
    public static HttpService serve(InetSocketAddress address, Function<Request, StudioBackend> signIn)
            throws IOException {
        return new HttpService(new ServerSettings("console", address, 8, 1024), new StudioServer(signIn));
    }

    @Override
    public Map<String, String> headers() {
        return HEADERS;
    }

    @Override
    public Response handle(Request request) throws IOException {
        var uri = request.uri();
        if (!request.method().equals("GET")) {
            return error(new HttpException(405, "The console only reads.")).with("Allow", "GET");
        } else if (uri.toString().length() > MAX_URL) {
            throw new HttpException(414, "The address is over " + MAX_URL + " characters. Use shorter filters.");
        } else if (!uri.getRawPath().startsWith(API)) {
            return Assets.at(uri.getRawPath());
        }
        var query = parameters(requireNonNullElse(uri.getRawQuery(), ""));
        Object answer = answer(uri.getRawPath().substring(API.length()), query, signIn.apply(request));
        return Response.json(200, Json.MAPPER.writeValueAsBytes(answer));
    }

    private static Object answer(String route, Map<String, String> query, StudioBackend backend) {
        var object = OBJECT.matcher(route);
        if (route.equals("viewer")) {
            return Map.of("name", backend.viewerName());
        } else if (route.equals("pipelines")) {
            return PipelineList.of(backend.pipelines(), query);
        } else if (!object.matches()) {
            throw Assets.noSuchPage();
        }
        String namespace = object.group(2);
        String name = object.group(3);
        return switch (object.group(1) + object.group(4)) {
            case "pipelines" -> backend.pipeline(namespace, name);
            case "pipelines/graph" -> backend.graph(namespace, name);
            case "pipelines/updates" -> backend.updates(namespace, name);
            case "updates" -> backend.update(namespace, name);
            case "updates/errors" -> backend.errors(namespace, name);
            default -> throw Assets.noSuchPage();
        };
    }

    private static Map<String, String> parameters(String query) {
        return Arrays.stream(query.split("&", -1))
                .map(pair -> pair.split("=", 2))
                .filter(pair -> pair.length == 2 && !pair[1].isEmpty())
                .collect(Collectors.toMap(
                        pair -> pair[0], pair -> URLDecoder.decode(pair[1], UTF_8), (first, last) -> last));
    }
}
