import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Random;

/** A landing folder of orders in JSON, the same in every run. About one order in 17 breaks a rule of {@link Layers}. */
final class Orders {
    static final String SCHEMA = "id BIGINT, file BIGINT, customer STRING, region STRING, quantity BIGINT, cents BIGINT";

    private final Random random = new Random(1);
    private final Path folder;
    private final int rowsPerFile;
    private int files;
    private long valid;

    Orders(Path folder, int rowsPerFile) {
        this.folder = folder;
        this.rowsPerFile = rowsPerFile;
    }

    Path folder() {
        return folder;
    }

    long rows() {
        return (long) files * rowsPerFile;
    }

    long validRows() {
        return valid;
    }

    void land(int count) {
        for (int done = 0; done < count; done++) {
            land();
        }
    }

    /** Adds a file, which appears whole as the last step. Returns its number, which its rows have as {@code file}. */
    long land() {
        StringBuilder lines = new StringBuilder();
        for (int row = 0; row < rowsPerFile; row++) {
            lines.append(order(rows() + row));
        }
        try {
            Files.createDirectories(folder);
            Path temp = Files.writeString(folder.resolveSibling(folder.getFileName() + ".draft"), lines);
            Files.move(temp, folder.resolve(files + ".json"), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files++;
    }

    private String order(long id) {
        boolean anonymous = random.nextInt(100) == 0;
        int quantity = random.nextInt(20);
        if (!anonymous && quantity > 0) {
            valid++;
        }
        return "{\"id\":" + id + ",\"file\":" + files
                + ",\"customer\":" + (anonymous ? "null" : "\"c" + random.nextInt(100_000) + "\"")
                + ",\"region\":\"r" + random.nextInt(50)
                + "\",\"quantity\":" + quantity + ",\"cents\":" + random.nextInt(100_000) + "}\n";
    }
}
