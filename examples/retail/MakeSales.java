import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Makes up one day's sales, with the faults that real exports have. The same day always gives the same rows.
 *
 * <pre>java examples/retail/MakeSales.java examples/retail/data 2026-03-09</pre>
 */
class MakeSales {
    private static final List<String> COUNTRIES = List.of("DE", "DE", "DE", "NL", "NL", "AT", "de", "nl ");
    private static final List<String> STORES = List.of("Hamburg", "Leipzig", "Utrecht", "Graz");
    private static final List<String> STORE_COUNTRIES = List.of("DE", "DE", "NL", "AT");

    private record Line(String sku, int quantity, BigDecimal price) {}

    private final LocalDate day;
    private final Random random;
    private final List<String> products;

    private MakeSales(LocalDate day, List<String> products) {
        this.day = day;
        this.random = new Random(day.toEpochDay() * 7919);
        this.products = products;
    }

    public static void main(String[] args) throws IOException {
        Path data = Path.of(args[0]);
        List<String> products = Files.readAllLines(data.resolve("products.csv"));
        var sales = new MakeSales(LocalDate.parse(args[1]), products.subList(1, products.size()));
        Files.write(data.resolve("web/" + sales.day + ".json"), sales.web());
        Files.write(data.resolve("tills/" + sales.day + ".csv"), sales.tills());
    }

    private List<String> web() {
        var rows = new ArrayList<String>();
        int count = 200 + random.nextInt(60);
        for (int n = 0; n < count; n++) {
            Line line = line();
            // An abandoned checkout has no order id, and a guest has no customer id.
            String order = chance(2) ? "null" : "\"W" + day.toEpochDay() + "-" + n + "\"";
            String customer = chance(6) ? "null" : String.valueOf(1000 + random.nextInt(900));
            rows.add(("{\"order_id\":%s,\"placed_at\":\"%sT%s+01:00\",\"customer\":{\"id\":%s,\"country\":\"%s\"},"
                            + "\"sku\":\"%s\",\"quantity\":%s,\"price\":%s}")
                    .formatted(
                            order,
                            day,
                            time(6, 18, n, count),
                            customer,
                            COUNTRIES.get(random.nextInt(COUNTRIES.size())),
                            line.sku(),
                            line.quantity(),
                            line.price()));
        }
        return rows;
    }

    private List<String> tills() {
        var rows = new ArrayList<>(List.of("receipt,store,country,sold_at,sku,quantity,price"));
        int count = 220 + random.nextInt(80);
        for (int n = 0; n < count; n++) {
            Line line = line();
            int store = random.nextInt(STORES.size());
            rows.add(String.join(
                    ",",
                    chance(1) ? "" : "T" + day.toEpochDay() + "-" + n,
                    STORES.get(store),
                    STORE_COUNTRIES.get(store),
                    day + " " + time(8, 10, n, count),
                    line.sku(),
                    // Now and then a barcode is scanned into the quantity.
                    String.valueOf(chance(1) ? 40_063_813 + random.nextInt(1000) : line.quantity()),
                    line.price().toString()));
        }
        return rows;
    }

    private Line line() {
        String product = products.get(random.nextInt(products.size()));
        var price = new BigDecimal(product.substring(product.lastIndexOf(',') + 1));
        int quantity = chance(1) ? -1 : chance(70) ? 1 : 2 + random.nextInt(3);
        return new Line(product.substring(0, product.indexOf(',')), quantity, chance(2) ? BigDecimal.ZERO : price);
    }

    private String time(int firstHour, int hours, int n, int count) {
        int slot = hours * 3600 / count;
        return LocalTime.ofSecondOfDay(firstHour * 3600L + (long) n * slot + random.nextInt(slot))
                .format(DateTimeFormatter.ISO_LOCAL_TIME);
    }

    private boolean chance(int percent) {
        return random.nextInt(100) < percent;
    }
}
