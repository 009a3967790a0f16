package dev.millrace.engine.language.git;

import dev.millrace.api.GitSource;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.eclipse.jgit.api.Git;
import org.eclipse.jgit.api.TransportCommand;
import org.eclipse.jgit.api.errors.GitAPIException;
import org.eclipse.jgit.errors.NoRemoteRepositoryException;
import org.eclipse.jgit.lib.Ref;
import org.eclipse.jgit.transport.TransportHttp;
import org.eclipse.jgit.transport.URIish;

/** A repository to connect to, and what to say when that fails. */
final class Remote {
    private static final int TIMEOUT_SECONDS = 60;

    private final String url;
    private final Optional<GitSecret> secret;

    Remote(GitSource source, Path secrets) {
        this.url = source.url();
        URIish uri = parse(url);
        this.secret =
                Optional.ofNullable(source.secretRef()).map(ref -> new GitSecret(secrets.resolve(ref.name()), uri));
    }

    /** The messages leave the URL out, since what is wrong with it may be a secret. */
    private static URIish parse(String url) {
        try {
            var uri = new URIish(url);
            if (uri.getScheme() == null
                    ? uri.getHost() != null
                    : !Set.of("https", "http", "file").contains(uri.getScheme())) {
                throw new ProblemException(
                        Reason.Unsupported,
                        "A Git source's url is not HTTPS; SSH and the git protocol are not supported.",
                        "Use the repository's https:// address, with a token in the Secret that secretRef names.");
            }
            if (uri.getUser() != null || uri.getPass() != null) {
                throw new ProblemException(
                        Reason.InvalidDefinition,
                        "A Git source's url holds a user name or a token.",
                        "Move it to the keys username and password of the Secret that secretRef names.");
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new ProblemException(
                    Reason.InvalidDefinition, "A Git source's url is not a URL.", "Write it as https://host/path.");
        }
    }

    Map<String, Ref> refs() {
        try {
            return connect(Git.lsRemoteRepository()).setRemote(url).callAsMap();
        } catch (GitAPIException e) {
            throw failure(e);
        }
    }

    <C extends TransportCommand<C, ?>> C connect(C command) {
        command.setTimeout(TIMEOUT_SECONDS);
        secret.ifPresent(found -> command.setTransportConfigCallback(transport -> {
            if (transport instanceof TransportHttp http) {
                found.applyTo(http);
            }
        }));
        return command;
    }

    /** Has no cause, and quotes the server only with the password taken out. */
    ProblemException failure(GitAPIException error) {
        String said = String.valueOf(error.getMessage()).replace(url + ": ", "");
        String remedy =
                "Check the url, that the pod can reach it, and the username and password in the Secret that secretRef names.";
        if (ExceptionUtils.indexOfType(error, SSLException.class) >= 0) {
            said = "its certificate is not trusted, or TLS failed";
            remedy = "Put the certificate of its authority in the key ca.crt of the Secret that secretRef names.";
        } else if (ExceptionUtils.indexOfType(error, NoRemoteRepositoryException.class) >= 0) {
            said = "there is no such repository, or it is hidden from this user";
        } else if (said.contains("CredentialsProvider")) {
            said = "it asks for credentials";
        }
        String cause = said;
        return new ProblemException(
                Reason.GitUnavailable,
                "Could not read %s: %s."
                        .formatted(url, secret.map(found -> found.redact(cause)).orElse(cause)),
                remedy);
    }

    @Override
    public String toString() {
        return url;
    }
}
