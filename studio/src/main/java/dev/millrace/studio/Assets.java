package dev.millrace.studio;

import static java.util.Objects.requireNonNull;

import dev.millrace.http.HttpException;
import dev.millrace.http.Response;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** The page's own files and its two libraries, from the class path. */
final class Assets {
    private static final Pattern OWN = Pattern.compile("(?:/[a-z][a-z-]*){1,3}\\.(html|js|css|svg)");
    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "svg", "image/svg+xml");

    private Assets() {}

    static Response at(String path) throws IOException {
        String resource = switch (path) {
            case "/" -> "/console/index.html";
            case "/lib/cytoscape.js" -> webJar("cytoscape", "dist/cytoscape.min.js");
            case "/lib/dagre.js" -> webJar("dagre", "dist/dagre.min.js");
            default -> {
                if (!OWN.matcher(path).matches()) {
                    throw noSuchPage();
                }
                yield "/console" + path;
            }
        };
        try (var file = Assets.class.getResourceAsStream(resource)) {
            if (file == null) {
                throw noSuchPage();
            }
            String ending = resource.substring(resource.lastIndexOf('.') + 1);
            return Response.of(200, requireNonNull(TYPES.get(ending)), file.readAllBytes());
        }
    }

    static HttpException noSuchPage() {
        return new HttpException(404, "The console has no such page.");
    }

    /** The version is read from the jar, so that only the POM names it. */
    private static String webJar(String artifact, String file) throws IOException {
        var pom = new Properties();
        try (var properties =
                Assets.class.getResourceAsStream("/META-INF/maven/org.webjars.npm/" + artifact + "/pom.properties")) {
            pom.load(properties);
        }
        return "/META-INF/resources/webjars/" + artifact + "/" + pom.getProperty("version") + "/" + file;
    }
}
