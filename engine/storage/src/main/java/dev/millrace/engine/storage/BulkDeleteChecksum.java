package dev.millrace.engine.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.services.s3.model.DeleteObjectsRequest;
import software.amazon.awssdk.utils.Md5Utils;

/**
 * Gives a bulk delete the Content-MD5 that MinIO and other S3 servers demand, where the SDK sends only a CRC32. The SDK's
 * own LegacyMd5Plugin needs the client's builder, which S3A does not hand out.
 */
public final class BulkDeleteChecksum implements ExecutionInterceptor {
    @Override
    public SdkHttpRequest modifyHttpRequest(Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
        if (!(context.request() instanceof DeleteObjectsRequest)) {
            return context.httpRequest();
        }
        try (InputStream body =
                context.requestBody().orElseThrow().contentStreamProvider().newStream()) {
            return context.httpRequest().toBuilder()
                    .putHeader("Content-MD5", Md5Utils.md5AsBase64(body))
                    .build();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
