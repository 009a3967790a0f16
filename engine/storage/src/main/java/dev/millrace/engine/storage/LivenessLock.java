package dev.millrace.engine.storage;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Lets another process on this machine know for certain that a lease's holder has died.
 *
 * <p>The holder locks a local file that is named by a random token, and the kernel unlocks it when the process ends.
 * Host names and process ids would prove nothing: containers and cloned machines share them.
 */
final class LivenessLock {
    /** Closing any channel to a file drops the process's lock on it, so our own files must never be probed. */
    private static final Set<UUID> HELD_HERE = ConcurrentHashMap.newKeySet();

    private final UUID token = UUID.randomUUID();
    private final FileChannel channel;

    LivenessLock() {
        HELD_HERE.add(token);
        try {
            channel = FileChannel.open(file(token), CREATE_NEW, WRITE);
            channel.lock();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    UUID token() {
        return token;
    }

    /** False also when nothing is known, as for a holder on another machine. */
    static boolean hasDied(UUID token) {
        if (HELD_HERE.contains(token)) {
            return false;
        }
        try (var probe = FileChannel.open(file(token), WRITE)) {
            return probe.tryLock() != null;
        } catch (IOException e) {
            return false;
        }
    }

    /** Removes the file of a holder whose lease has been released or taken over. */
    static void forget(UUID token) {
        file(token).toFile().delete();
    }

    /** The file stays, as that of a killed process does, so that a lease which could not be released is known to be free. */
    void unlock() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            HELD_HERE.remove(token);
        }
    }

    private static Path file(UUID token) {
        return Path.of(System.getProperty("java.io.tmpdir"), "millrace-" + token + ".lock");
    }
}
