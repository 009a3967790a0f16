package dev.millrace.connector.files.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.millrace.connector.files.landing.LandedFile;
import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.avro.InvalidAvroMagicException;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.orc.FileFormatException;
import org.apache.orc.protobuf.InvalidProtocolBufferException;
import org.apache.parquet.crypto.ParquetCryptoRuntimeException;
import org.apache.parquet.hadoop.BadConfigurationException;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.avro.IncompatibleSchemaException;
import org.apache.spark.sql.execution.datasources.SchemaColumnConvertNotSupportedException;
import org.jspecify.annotations.Nullable;

/** Says why a file cannot be read. What a parser says may quote the file, so that goes only into the detail. */
final class ReadErrors {
    private static final int MAX_DETAIL = 1000;

    private ReadErrors() {}

    /** A fault that a reader has recognised. {@link #explain} adds the file's name. */
    static ProblemException of(String cause, String remedy) {
        return of(cause, remedy, null);
    }

    static ProblemException of(String cause, String remedy, @Nullable String detail) {
        return new ProblemException(new Problem(Reason.UnreadableFile, cause, remedy, null), detail, null);
    }

    /** A recognised fault is never skipped: it means a wrong option, which would drop every file unseen. */
    static boolean isSkipped(Exception fault, ReadOptions options) {
        return !(fault instanceof ProblemException)
                && unsupported(fault).isEmpty()
                && !Thread.currentThread().isInterrupted()
                && options.flag(isMissing(fault) ? "ignoreMissingFiles" : "ignoreCorruptFiles", false);
    }

    static ProblemException explain(String path, Exception fault, ReadOptions options) {
        Problem cause = cause(fault, options);
        String detail =
                fault instanceof ProblemException known ? known.detail() : ExceptionUtils.getRootCauseMessage(fault);
        var problem = new Problem(
                cause.reason(),
                "Cannot read %s. %s".formatted(LandedFile.display(path), cause.message()),
                cause.remedy(),
                null);
        return new ProblemException(problem, StringUtils.left(detail, MAX_DETAIL), null);
    }

    private static Problem cause(Exception fault, ReadOptions options) {
        if (fault instanceof ProblemException known) {
            return known.problem();
        } else if (isMissing(fault)) {
            return new Problem(
                    Reason.StorageUnavailable,
                    "It has gone since it was listed, or may not be opened.",
                    "Try again, or set ignoreMissingFiles to true.",
                    null);
        } else if (fault instanceof org.apache.spark.SparkUpgradeException) {
            return new Problem(
                    Reason.UnreadableFile,
                    "It has very old dates or times, and does not say in which calendar.",
                    "Set datetimeRebaseMode and int96RebaseMode to LEGACY or CORRECTED.",
                    null);
        } else if (unsupported(fault).isPresent()) {
            return new Problem(
                    Reason.UnreadableFile,
                    "It is sound, but %s.".formatted(unsupported(fault).get()),
                    "Have it written another way, or leave it out with pathGlobFilter.",
                    null);
        } else if (fault instanceof IOException && !isDamage(fault)) {
            return new Problem(
                    Reason.StorageUnavailable,
                    "Reading failed (%s).".formatted(fault.getClass().getSimpleName()),
                    "Check that the storage can be reached, and that this user may read the file.",
                    null);
        }
        String line = fault instanceof JsonProcessingException json && json.getLocation() != null
                ? " at line " + json.getLocation().getLineNr()
                : fault instanceof org.xml.sax.SAXParseException xml ? " at line " + xml.getLineNumber() : "";
        return new Problem(
                Reason.UnreadableFile,
                "It is cut short, damaged or not %s%s."
                        .formatted(options.format().label(), line),
                "Replace or remove the file, leave it out with pathGlobFilter, or set ignoreCorruptFiles to true.",
                null);
    }

    /** What a sound file has that cannot be read here. */
    private static Optional<String> unsupported(Exception fault) {
        if (isAny(fault, ParquetCryptoRuntimeException.class)) {
            return Optional.of("it is encrypted");
        } else if (isAny(fault, BadConfigurationException.class)
                || String.valueOf(fault.getMessage()).startsWith("Unrecognized codec")) {
            return Optional.of("its blocks are compressed with a codec that is not installed, such as Brotli or LZO");
        }
        return isAny(
                        fault,
                        AnalysisException.class,
                        IncompatibleSchemaException.class,
                        SchemaColumnConvertNotSupportedException.class)
                ? Optional.of("a column has a type that Spark cannot read")
                : Optional.empty();
    }

    private static boolean isAny(Exception fault, Class<?>... kinds) {
        return ExceptionUtils.getThrowableList(fault).stream()
                .anyMatch(cause -> Stream.of(kinds).anyMatch(kind -> kind.isInstance(cause)));
    }

    private static boolean isMissing(Exception fault) {
        return ExceptionUtils.indexOfType(fault, FileNotFoundException.class) >= 0;
    }

    /** Decompressors and Parquet complain with a plain IOException, where connectors throw one of its subclasses. */
    private static boolean isDamage(Exception fault) {
        return fault.getClass() == IOException.class
                || isAny(
                        fault,
                        EOFException.class,
                        ZipException.class,
                        JsonProcessingException.class,
                        InvalidAvroMagicException.class,
                        FileFormatException.class,
                        InvalidProtocolBufferException.class);
    }
}
