package dev.millrace.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

@ValidationRule(value = "has(self.uri) != has(self.claimName)", message = "set exactly one of uri and claimName")
@ValidationRule(value = "!has(self.subPath) || has(self.claimName)", message = "subPath needs claimName")
public record StorageSpec(
        @JsonPropertyDescription("The storage root in an object store, such as s3a://lake/prod.")
        @Pattern(Api.URI_WITH_SCHEME)
        @Size(max = 1024)
        @Nullable
        String uri,

        @JsonPropertyDescription(
                "A PersistentVolumeClaim, which is mounted at /lake. Executors on several nodes need ReadWriteMany.")
        @Pattern(Api.OBJECT_NAME)
        @Size(max = 253)
        @Nullable
        String claimName,

        @JsonPropertyDescription("The folder of the claim that is the storage root.")
        @Size(min = 1, max = 1024)
        @ValidationRule(
                value = "!self.startsWith('/') && !('/' + self + '/').contains('/../')",
                message = "must be a relative path without ..")
        @Nullable
        String subPath) {}
