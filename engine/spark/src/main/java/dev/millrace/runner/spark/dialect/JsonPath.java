package dev.millrace.runner.spark.dialect;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * The {@code column:path} operator on strings. A bare key ignores letter case, and one in brackets does not.
 *
 * <p>Its full name must not change: plans hold it, and so do stored fingerprints and the names of columns without an alias.
 */
public final class JsonPath {
    /** Spark's grammar has no {@code [*]}, so it is passed through as an index that no array can have. */
    public static final int EVERY_ELEMENT = Integer.MAX_VALUE;

    private static final Pattern STEP =
            Pattern.compile("\\[(\\d+)]|\\[(['\"].*?['\"])]|\\.`((?:[^`]|``)*)`|\\.([^.\\[]+)");
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build();
    private static final LoadingCache<String, List<MatchResult>> PARSED = CacheBuilder.newBuilder()
            .maximumSize(1000)
            .build(CacheLoader.from(text -> STEP.matcher(text).results().toList()));

    private JsonPath() {}

    /** Called by generated code. Bad JSON, a missing key and a JSON null all give NULL. */
    public static @Nullable UTF8String extract(UTF8String json, UTF8String path) {
        try {
            JsonNode found = follow(MAPPER.readTree(json.toString()), PARSED.getUnchecked(path.toString()));
            return found.isNull() || found.isMissingNode()
                    ? null
                    : UTF8String.fromString(found.isTextual() ? found.asText() : found.toString());
        } catch (JsonProcessingException e) {
            return null;
        }
    }

    private static JsonNode follow(JsonNode node, List<MatchResult> steps) {
        if (steps.isEmpty()) {
            return node;
        }
        MatchResult step = steps.get(0);
        List<MatchResult> rest = steps.subList(1, steps.size());
        if (step.group(2) != null) {
            return follow(node.path(ParserUtils.unescapeSQLString(step.group(2), false)), rest);
        } else if (step.group(1) == null) {
            return follow(
                    field(
                            node,
                            step.group(3) == null
                                    ? step.group(4)
                                    : step.group(3).replace("``", "`")),
                    rest);
        }
        int index = Integer.parseInt(step.group(1));
        if (index != EVERY_ELEMENT || !node.isArray()) {
            return follow(node.path(index), rest);
        }
        ArrayNode all = MAPPER.createArrayNode();
        for (JsonNode element : node) {
            JsonNode found = follow(element, rest);
            all.add(found.isMissingNode() ? NullNode.getInstance() : found);
        }
        return all;
    }

    private static JsonNode field(JsonNode node, String key) {
        return node.has(key)
                ? node.get(key)
                : node.properties().stream()
                        .filter(field -> field.getKey().equalsIgnoreCase(key))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(MissingNode.getInstance());
    }
}
