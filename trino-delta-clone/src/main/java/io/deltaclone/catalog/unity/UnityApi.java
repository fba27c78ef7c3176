package io.deltaclone.catalog.unity;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Ascii;
import com.google.common.collect.Comparators;
import com.google.common.primitives.Longs;
import com.google.inject.Inject;
import io.deltaclone.error.Failures;
import io.trino.spi.ErrorCodeSupplier;
import io.trino.spi.TrinoException;
import io.unitycatalog.client.ApiClient;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.delta.serde.DeltaDataTypeModule;
import io.unitycatalog.client.retry.JitterDelayRetryPolicy;
import io.unitycatalog.client.retry.RetryPolicy;
import jakarta.annotation.PreDestroy;
import org.jspecify.annotations.Nullable;

import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

import static com.google.common.base.Strings.emptyToNull;
import static com.google.common.base.Strings.nullToEmpty;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_CANCELLED;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_TOKEN_REJECTED;
import static io.trino.spi.StandardErrorCode.PERMISSION_DENIED;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.util.Objects.requireNonNullElse;

/**
 * Requests through Unity Catalog's own client, with their retries, pages and errors. In every method, {@code what} completes
 * "Unity Catalog could not ...".
 */
final class UnityApi
{
    private static final String BASE_PATH = "/api/2.1/unity-catalog";
    private static final RetryPolicy RETRIES = JitterDelayRetryPolicy.builder().maxAttempts(5).initDelayMs(200).build();
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
    private static final int LONGEST_REASON = 500;
    private static final JsonMapper JSON = new JsonMapper();

    interface Request<T>
    {
        @Nullable
        T send()
                throws ApiException;
    }

    interface PageRequest<P>
    {
        P send(@Nullable String pageToken)
                throws ApiException;
    }

    private final String address;
    private final String catalog;
    private final Optional<String> token;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
    // The client's own retries are left out: they would send a DELETE again, by name, when that may be another table's by then
    private final ApiClient client = new ApiClient()
    {
        @Override
        public HttpClient getHttpClient()
        {
            return http;
        }
    };

    @Inject
    UnityApi(UnityConfig config)
    {
        this.address = config.getUri().orElseThrow().toString().replaceFirst("(%s)?/*$".formatted(BASE_PATH), "");
        this.catalog = config.getCatalogName().orElseThrow();
        this.token = config.getToken();
        client.updateBaseUri(address + BASE_PATH);
        client.setObjectMapper(client.getObjectMapper().registerModule(new DeltaDataTypeModule()));
        client.setReadTimeout(Duration.ofMinutes(1));
        token.ifPresent(bearer -> client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + bearer)));
    }

    /**
     * Whether the text can be one part of a dotted name in a URL.
     */
    static boolean canBeName(String name)
    {
        return name.matches("[^./\\\\ \\p{Cntrl}]{1,255}");
    }

    /**
     * It sends each request once.
     */
    ApiClient client()
    {
        return client;
    }

    String catalog()
    {
        return catalog;
    }

    /**
     * For a request that can be sent again at no risk.
     */
    <T> T read(String what, Request<T> request)
    {
        for (int attempt = 1; ; attempt++) {
            try {
                return sendOnce(what, request).orElseThrow(() -> failure(what, UnityFailure.NO_REPLY, "", "the reply is empty"));
            }
            catch (UnityFailure e) {
                if (!pauseForRetry(e, attempt)) {
                    throw e;
                }
            }
        }
    }

    <T> Optional<T> find(String what, Request<T> request)
    {
        try {
            return Optional.of(read(what, request));
        }
        catch (UnityFailure e) {
            if (e.isNotFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /**
     * A page may be short or empty and yet not be the last. Only a missing token ends the list.
     */
    <P, T> List<T> list(String what, PageRequest<P> request, Function<P, @Nullable List<T>> items, Function<P, @Nullable String> next)
    {
        List<T> all = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        String pageToken = null;
        do {
            String current = pageToken;
            P page = read(what, () -> request.send(current));
            all.addAll(requireNonNullElse(items.apply(page), List.of()));
            pageToken = emptyToNull(next.apply(page));
            if (pageToken != null && !seen.add(pageToken)) {
                throw failure(what, UnityFailure.NO_REPLY, "", "it gave the same page twice");
            }
        }
        while (pageToken != null);
        return all;
    }

    /**
     * Sends a change again only after a look has shown that it is still to be made.
     *
     * @param remedy for a user who can't be told whether it was made
     * @return false if no reply has confirmed the change, so that it may have been another's doing
     */
    boolean change(String what, Request<?> request, BooleanSupplier isDone, String remedy)
    {
        boolean inDoubt = false;
        for (int attempt = 1; ; attempt++) {
            try {
                sendOnce(what, request);
                return true;
            }
            catch (UnityFailure e) {
                inDoubt |= e.mayHaveTakenEffect();
                boolean again;
                try {
                    again = pauseForRetry(e, attempt);
                    if ((again || inDoubt) && isDone.getAsBoolean()) {
                        return false;
                    }
                }
                catch (TrinoException lookFailed) {
                    throw inDoubt ? outcomeUnknown(what, e, remedy) : lookFailed;
                }
                if (!again) {
                    // A request that got no reply may still be under way, unless the name has gone to a rival
                    throw inDoubt && !e.isAlreadyExists() ? outcomeUnknown(what, e, remedy) : e;
                }
            }
        }
    }

    private static TrinoException outcomeUnknown(String what, UnityFailure failure, String remedy)
    {
        return new TrinoException(
                DELTA_CLONE_COMMIT_OUTCOME_UNKNOWN,
                "Unity Catalog was asked to %s, and has not said whether it did: %s. %s".formatted(what, failure.reason(), remedy),
                failure);
    }

    private static boolean pauseForRetry(UnityFailure failure, int attempt)
    {
        if (!failure.isTransient() || attempt >= RETRIES.maxAttempts() || Thread.currentThread().isInterrupted()) {
            return false;
        }
        try {
            Thread.sleep(Comparators.max(RETRIES.sleepTime(attempt), Comparators.min(failure.retryAfter(), LONGEST_PAUSE)));
            return true;
        }
        catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TrinoException(DELTA_CLONE_CANCELLED, "The query was killed while it waited for Unity Catalog", e);
        }
    }

    /**
     * @return empty for a reply without a body
     * @throws UnityFailure for any failure
     */
    <T> Optional<T> sendOnce(String what, Request<T> request)
    {
        try {
            return Optional.ofNullable(request.send());
        }
        catch (ApiException e) {
            throw translate(what, e);
        }
    }

    private UnityFailure translate(String what, ApiException failure)
    {
        Throwable cause = failure.getCause();
        if (cause instanceof JsonProcessingException) {
            return failure(what, UnityFailure.NO_REPLY, "", "the reply is not the JSON of its API");
        }
        if (cause != null) {
            boolean notSent = cause instanceof ConnectException || cause instanceof HttpConnectTimeoutException;
            return notSent
                    ? failure(what, UnityFailure.NOT_SENT, "", "no connection could be made")
                    : failure(what, UnityFailure.NO_REPLY, "", Failures.rootReason(cause));
        }
        JsonNode body = parse(nullToEmpty(failure.getResponseBody()));
        // The API for Delta clients nests its errors
        String code = body.path("error_code").asText(body.at("/error/type").asText(""));
        String message = body.path("message").asText(body.at("/error/message").asText(""));
        Duration retryAfter = Optional.ofNullable(failure.getResponseHeaders())
                .flatMap(headers -> headers.firstValue("Retry-After"))
                .map(Longs::tryParse)
                .map(Duration::ofSeconds)
                .orElse(Duration.ZERO);
        String status = ("HTTP " + failure.getCode() + " " + code).strip();
        return failure(what, failure.getCode(), code, message.isEmpty() ? status : "%s (%s)".formatted(message, status), retryAfter);
    }

    private UnityFailure failure(String what, int status, String code, String reason)
    {
        return failure(what, status, code, reason, Duration.ZERO);
    }

    private UnityFailure failure(String what, int status, String code, String rawReason, Duration retryAfter)
    {
        String reason = Ascii.truncate(token.map(secret -> rawReason.replace(secret, "***")).orElse(rawReason), LONGEST_REASON, "...");
        ErrorCodeSupplier ours = switch (status) {
            case HTTP_UNAUTHORIZED -> DELTA_CLONE_TOKEN_REJECTED;
            case HTTP_FORBIDDEN -> PERMISSION_DENIED;
            default -> DELTA_CLONE_METASTORE_ERROR;
        };
        String remedy = switch (status) {
            case HTTP_UNAUTHORIZED -> "The token is missing, wrong or expired: put a valid one in hive.metastore.unity.token";
            case HTTP_FORBIDDEN -> "Grant that right to the user of hive.metastore.unity.token";
            case HTTP_NOT_FOUND -> "Check hive.metastore.unity.uri and hive.metastore.unity.catalog-name";
            default -> "Check the server at " + address;
        };
        String message = "Unity Catalog could not %s: %s. %s".formatted(what, reason, remedy);
        return new UnityFailure(ours, message, status, code, reason, retryAfter);
    }

    private static JsonNode parse(String body)
    {
        try {
            return JSON.readTree(body);
        }
        catch (JsonProcessingException _) {
            return MissingNode.getInstance();
        }
    }

    @PreDestroy
    public void close()
    {
        http.shutdownNow();
    }
}
