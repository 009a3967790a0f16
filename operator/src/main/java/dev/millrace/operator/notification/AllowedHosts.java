package dev.millrace.operator.notification;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Where the operator may connect on a Pipeline's behalf. Without it, any author could use the operator's network. */
record AllowedHosts(List<String> entries) {
    /** Only a plain name is compared, so that a resolver cannot read it as another. */
    private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9.-]{0,252}");

    void check(String host, int port) throws DeliveryException {
        if (!allow(host, port)) {
            throw DeliveryException.permanent(
                    "The receiver's host or port is not allowed. Add it to notifications.allowedHosts in the chart.");
        }
    }

    boolean allow(String host, int port) {
        String name = host.toLowerCase(Locale.ROOT);
        return NAME.matcher(host).matches()
                && entries.stream().anyMatch(entry -> matches(entry, name) || matches(entry, name + ":" + port));
    }

    private static boolean matches(String entry, String place) {
        return entry.startsWith("*.") ? place.endsWith(entry.substring(1)) : place.equals(entry);
    }
}
