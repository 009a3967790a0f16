package dev.millrace.connector.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.millrace.connector.api.RescuedCover;
import dev.millrace.connector.files.internal.RescueTarget.Part;
import dev.millrace.engine.storage.StateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.io.function.IOConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** The copies of one flow's rescued values. A note beside the folder has the masked names that all of them leave out. */
final class RescuedFolder {
    /** A rescued value may be as long as a record. */
    private static final ObjectReader READER = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .readerFor(ObjectNode.class);

    private final Configuration hadoop;
    private final StateFiles files;
    private final Path folder;

    public RescuedFolder(Configuration hadoop, Path folder) {
        this.hadoop = hadoop;
        this.files = new StateFiles(hadoop);
        this.folder = folder;
    }

    /** Takes out of earlier copies what a newer policy hides. The flow must not be running. */
    public void cover(RescuedCover cover) {
        if (files.exists(folder)) {
            deleteParts();
            prepare(cover);
        }
    }

    /** Comes before copies with this cover are added. */
    void prepare(RescuedCover cover) {
        Path note = new Path(folder.getParent(), "masked.json");
        Set<String> before =
                files.readIfIntact(note, String[].class).map(Set::of).orElse(Set.of());
        if (!before.containsAll(cover.masked())) {
            copies().forEach(file -> files.publish(file, out -> read(file, copy -> write(cover.over(copy), out))));
        }
        if (!before.equals(cover.masked())) {
            files.write(note, new TreeSet<>(cover.masked()));
        }
    }

    void publish(String name, IOConsumer<OutputStream> content) {
        files.publish(new Path(folder, name), content);
    }

    void retain(Set<String> names) {
        copies().stream().filter(old -> !names.contains(old.getName())).forEach(files::delete);
    }

    Path parts() {
        return new Path(folder, "_drafts");
    }

    void deleteParts() {
        files.delete(parts());
    }

    void transfer(Part part, OutputStream out) throws IOException {
        try (InputStream in = open(new Path(parts(), part.partFile()))) {
            in.transferTo(out);
        }
    }

    static void write(ObjectNode copy, OutputStream out) throws IOException {
        out.write((copy + "\n").getBytes(UTF_8));
    }

    void read(Part part, IOConsumer<ObjectNode> copies) throws IOException {
        read(new Path(parts(), part.partFile()), copies);
    }

    private void read(Path file, IOConsumer<ObjectNode> copies) throws IOException {
        try (InputStream in = open(file);
                MappingIterator<ObjectNode> lines = READER.readValues(in)) {
            while (lines.hasNextValue()) {
                copies.accept(lines.nextValue());
            }
        }
    }

    private InputStream open(Path file) throws IOException {
        return file.getFileSystem(hadoop).open(file);
    }

    private List<Path> copies() {
        return files.list(folder).stream()
                .filter(file -> !file.getName().equals(parts().getName()))
                .toList();
    }
}
