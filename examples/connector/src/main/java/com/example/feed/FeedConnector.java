package com.example.feed;

import dev.millrace.connector.api.Source;
import dev.millrace.connector.api.SourceProvider;
import dev.millrace.connector.api.SourceRequest;

/** Reads an HTTP API that gives its rows in pages. Its options are {@code url}, and {@code token} if the API asks for one. */
public final class FeedConnector implements SourceProvider {
    @Override
    public String name() {
        return "feed";
    }

    @Override
    public Source source(SourceRequest request) {
        request.allowOnly("url", "token");
        return new FeedSource(request.required("url"), request.options());
    }
}
