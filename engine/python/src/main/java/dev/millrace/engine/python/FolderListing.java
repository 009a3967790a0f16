package dev.millrace.engine.python;

import dev.millrace.engine.storage.Storage;
import dev.millrace.protocol.Json;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** What dbutils.fs.ls gives. */
final class FolderListing {
    private record Entry(String path, String name, long size, long modificationTime) {}

    private FolderListing() {}

    static String of(String written, String real, Configuration hadoop) throws IOException {
        Path path = Storage.at(real, hadoop).root();
        FileSystem files = path.getFileSystem(hadoop);
        try {
            boolean isFolder = files.getFileStatus(path).isDirectory();
            return Json.MAPPER.writeValueAsString(Arrays.stream(files.listStatus(path))
                    .sorted()
                    .map(file -> {
                        String name = file.getPath().getName() + (file.isDirectory() ? "/" : "");
                        return new Entry(
                                isFolder ? written.replaceFirst("/*$", "/") + name : written,
                                name,
                                file.isDirectory() ? 0 : file.getLen(),
                                file.getModificationTime());
                    })
                    .toList());
        } catch (FileNotFoundException e) {
            // Code written for Databricks looks for this cause's name in the exception's text.
            throw new ProblemException(
                    new Problem(
                            Reason.SourceNotFound,
                            "There is no file or folder " + written + ".",
                            "Check the path.",
                            null),
                    null,
                    e);
        }
    }
}
