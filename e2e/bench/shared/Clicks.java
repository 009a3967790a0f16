import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Request bodies of made-up clicks, as JSON Lines of 1,000 bytes each. Making one costs only a copy and its numbers. */
final class Clicks {
    static final int ROW_BYTES = 1000;
    static final String COLUMNS = "request BIGINT, id BIGINT, visitor STRING, page STRING, clicked_at TIMESTAMP,"
            + " status INT, seconds DOUBLE, mobile BOOLEAN, text STRING";

    /** Every number has as many digits as this, so that it can be written over. */
    static final long FIRST = 1_000_000_000_000L;

    private static final String REQUEST = "{\"request\":";
    private static final String ID = REQUEST + FIRST + ",\"id\":";
    private static final int DIFFERENT_ROWS = 50_000;

    private final byte[] rows = new byte[DIFFERENT_ROWS * ROW_BYTES];

    Clicks() {
        Random random = new Random(1);
        List<String> words = Stream.generate(() -> Long.toString(random.nextLong(1L << (10 + random.nextInt(35))), 36))
                .limit(2000)
                .toList();
        for (int row = 0; row < DIFFERENT_ROWS; row++) {
            String fields = ID + FIRST
                    + ",\"visitor\":\"v-%d\",\"page\":\"/%s\",\"clicked_at\":\"2026-03-02T08:%02d:%02d.%03dZ\","
                            .formatted(random.nextInt(1_000_000), words.get(random.nextInt(200)), row / 1000, random.nextInt(60), row % 1000)
                    + "\"status\":%d,\"seconds\":%s,\"mobile\":%b,\"text\":\""
                            .formatted(200 + random.nextInt(5), random.nextInt(100_000) / 1e3, random.nextBoolean());
            String text = random.ints(ROW_BYTES / 2, 0, words.size()).mapToObj(words::get).collect(Collectors.joining(" "));
            write((fields + text).substring(0, ROW_BYTES - 3) + "\"}\n", rows, row * ROW_BYTES);
        }
    }

    /** Fills the body with the rows of this request. Ids differ among all requests of up to 1,000 rows. */
    void fill(byte[] body, long request) {
        int count = body.length / ROW_BYTES;
        System.arraycopy(rows, (int) (request % (DIFFERENT_ROWS / count)) * body.length, body, 0, body.length);
        for (int row = 0; row < count; row++) {
            write(Long.toString(FIRST + request), body, row * ROW_BYTES + REQUEST.length());
            write(Long.toString(FIRST + request * 1000 + row), body, row * ROW_BYTES + ID.length());
        }
    }

    private static void write(String text, byte[] into, int at) {
        System.arraycopy(text.getBytes(StandardCharsets.US_ASCII), 0, into, at, text.length());
    }
}
