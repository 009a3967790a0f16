package dev.millrace.runner.upkeep;

/**
 * A stream that reads a Delta table. This is a stored format.
 *
 * @param pipeline as namespace/name, with {@code root} its storage
 * @param dataset what the flow writes
 * @param knownFrom the file or folder whose deletion would make the table's owner forget it
 */
record Reader(String root, String pipeline, String dataset, String flow, Position position, String knownFrom) {
    Reader knownFrom(Object place) {
        return new Reader(root, pipeline, dataset, flow, position, place.toString());
    }
}
