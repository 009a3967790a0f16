package dev.millrace.connector.files.internal;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.io.InputStream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.input.ProxyInputStream;

/** Stops a parser inside a record that is too large, before the record has filled the heap. */
final class RecordLimit extends ProxyInputStream {
    /** More than any parser here reads ahead. */
    private static final int READ_AHEAD = 64 << 10;

    private final long limit;
    private long inRecord;

    RecordLimit(InputStream in, long limit) {
        super(in);
        this.limit = limit;
    }

    /** @param what such as "In line 7, a record" */
    static ProblemException exceeded(String what, long limit) {
        String size = limit % FileUtils.ONE_MB == 0 ? limit / FileUtils.ONE_MB + " MiB" : limit + " bytes";
        return new ProblemException(
                Reason.LimitExceeded,
                "%s is larger than the limit of %s.".formatted(what, size),
                "Split it or remove the file, and check the options format and lineSep. Or raise the option maxBytesPerRecord, and the memory with it.");
    }

    void startRecord() {
        inRecord = 0;
    }

    @Override
    protected void afterRead(int count) {
        inRecord += Math.max(0, count);
        if (inRecord > limit + READ_AHEAD) {
            throw exceeded("A record", limit);
        }
    }
}
