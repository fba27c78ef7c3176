package io.deltaclone.catalog.rest;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.airlift.configuration.ConfigurationLoader;
import io.airlift.configuration.ConfigurationUtils;
import io.airlift.units.Duration;
import io.trino.spi.TrinoException;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.rest.auth.AuthProperties;
import org.apache.iceberg.rest.auth.OAuth2Properties;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

import static io.trino.spi.StandardErrorCode.CONFIGURATION_INVALID;
import static java.util.Locale.ENGLISH;

/**
 * A catalog file of Trino's Iceberg connector, as far as it says how to reach a REST catalog. It holds secrets, so it has no text form.
 */
final class RestSettings
{
    private static final String PREFIX = "iceberg.rest-catalog.";
    private static final Map<String, String> PASSED_ON = ImmutableMap.of(
            "uri", CatalogProperties.URI,
            "warehouse", CatalogProperties.WAREHOUSE_LOCATION,
            "prefix", "prefix",
            "oauth2.credential", OAuth2Properties.CREDENTIAL,
            "oauth2.token", OAuth2Properties.TOKEN,
            "oauth2.scope", OAuth2Properties.SCOPE,
            "oauth2.server-uri", OAuth2Properties.OAUTH2_SERVER_URI,
            "oauth2.token-refresh-enabled", OAuth2Properties.TOKEN_REFRESH_ENABLED,
            "oauth2.token-exchange-enabled", OAuth2Properties.TOKEN_EXCHANGE_ENABLED);

    private final String name;
    private final String file;
    private final Map<String, String> properties;

    private RestSettings(String name, String file, Map<String, String> properties)
    {
        this.name = name;
        this.file = file;
        this.properties = properties;
    }

    static RestSettings read(String name, String file)
    {
        try {
            Map<String, String> properties = ConfigurationUtils.replaceEnvironmentVariables(
                    ConfigurationLoader.loadPropertiesFrom(file),
                    System.getenv(),
                    (_, problem) -> {
                        throw new IllegalArgumentException(problem);
                    });
            RestSettings settings = new RestSettings(name, file, properties);
            settings.check();
            return settings;
        }
        catch (IOException | IllegalArgumentException e) {
            throw invalid(name, file, "can't be used: " + e.getMessage());
        }
    }

    private void check()
    {
        if (!"rest".equalsIgnoreCase(properties.get("iceberg.catalog.type")) || get("uri").isEmpty()) {
            throw invalid("must have iceberg.catalog.type=rest and iceberg.rest-catalog.uri");
        }
        if (!List.of("none", "oauth2").contains(security())) {
            throw invalid("has %ssecurity=%s, and only NONE and OAUTH2 are supported".formatted(PREFIX, get("security").orElseThrow()));
        }
        if (security().equals("oauth2") && get("oauth2.credential").isEmpty() && get("oauth2.token").isEmpty()) {
            throw invalid("needs %soauth2.credential or %<soauth2.token".formatted(PREFIX));
        }
        // Under one identity for all, the server's rules for each user would be passed by
        if (!get("session").orElse("none").equalsIgnoreCase("none")) {
            throw invalid("has %ssession=%s, and only NONE is supported".formatted(PREFIX, get("session").orElseThrow()));
        }
        clientProperties();
    }

    String name()
    {
        return name;
    }

    Map<String, String> properties()
    {
        return properties;
    }

    boolean vendsCredentials()
    {
        return isOn("vended-credentials-enabled");
    }

    boolean nestsNamespaces()
    {
        return isOn("nested-namespace-enabled");
    }

    boolean ignoresCase()
    {
        return isOn("case-insensitive-name-matching");
    }

    /**
     * The same settings under the names that Iceberg's client has for them.
     */
    Map<String, String> clientProperties()
    {
        Map<String, String> client = new HashMap<>(Map.of(AuthProperties.AUTH_TYPE, security()));
        PASSED_ON.forEach((ours, theirs) -> get(ours).ifPresent(value -> client.put(theirs, value)));
        UnaryOperator<String> millis = text -> Long.toString(Duration.valueOf(text).toMillis());
        get("connection-timeout").map(millis).ifPresent(value -> client.put("rest.client.connection-timeout-ms", value));
        get("socket-timeout").map(millis).ifPresent(value -> client.put("rest.client.socket-timeout-ms", value));
        for (String header : Splitter.on(',').omitEmptyStrings().trimResults().split(get("http-headers").orElse(""))) {
            List<String> parts = Splitter.on(':').limit(2).trimResults().splitToList(header);
            if (parts.size() != 2) {
                throw invalid("must write each of %shttp-headers like Name: value".formatted(PREFIX));
            }
            client.put("header." + parts.get(0), parts.get(1));
        }
        if (vendsCredentials()) {
            client.put("header.X-Iceberg-Access-Delegation", "vended-credentials");
        }
        return client;
    }

    TrinoException invalid(String problem)
    {
        return invalid(name, file, problem);
    }

    private static TrinoException invalid(String name, String file, String problem)
    {
        return new TrinoException(CONFIGURATION_INVALID, "The file %s, which delta.clone.iceberg-catalogs gives for %s, %s"
                .formatted(file, name, problem));
    }

    private String security()
    {
        return get("security").orElse("none").toLowerCase(ENGLISH);
    }

    private boolean isOn(String key)
    {
        return get(key).filter(Boolean::parseBoolean).isPresent();
    }

    private Optional<String> get(String key)
    {
        return Optional.ofNullable(properties.get(PREFIX + key));
    }
}
