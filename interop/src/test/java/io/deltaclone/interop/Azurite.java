package io.deltaclone.interop;

import com.azure.core.http.ProxyOptions;
import com.azure.core.util.Configuration;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;

import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

import static com.google.common.base.Preconditions.checkState;
import static io.trino.testing.TestingNames.randomNameSuffix;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * Microsoft's emulator of Azure Storage, with two accounts at the endpoint {@code localhost}.
 */
final class Azurite
{
    static final String ACCOUNT = "lake";
    static final String OTHER_ACCOUNT = "other";

    private static final String KEY = Base64.getEncoder().encodeToString("test-access-key".getBytes(UTF_8));
    private static final String PASSWORD = "test-password";
    // Its length keeps the certificate's, which varies by a few bytes, away from a multiple of 48. Azurite misreads such a certificate when
    // it fetches a copy's source from itself
    private static final String NAME = "CN=localhost, O=a";
    private static final Supplier<Azurite> SHARED = Suppliers.memoize(() -> {
        try {
            return new Azurite();
        }
        catch (IOException | GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    });

    private final Path keyStore = Workspace.newFolder("keys").resolve("azurite.pfx");
    private final AzureProxy proxy;

    private Azurite()
            throws IOException, GeneralSecurityException
    {
        int port = Loopback.freePort();
        List<String> command = ImmutableList.<String>builder()
                .addAll(Tools.azuriteCommand())
                .add("--disableTelemetry", "--skipApiVersionCheck", "--inMemoryPersistence", "--silent")
                .add("--blobHost", Loopback.HOST, "--blobPort", String.valueOf(port), "--cert", keyStore.toString(), "--pwd", PASSWORD)
                .build();
        proxy = new AzureProxy(port, makeCertificate().getSocketFactory());
        ChildProcess.startServer("azurite", command, Map.of("AZURITE_ACCOUNTS", "%s:%s;%s:%s".formatted(ACCOUNT, KEY, OTHER_ACCOUNT, KEY)))
                .awaitReady(() -> Loopback.isListening(port));
        // For the catalogs in this JVM, which speaks HTTPS to nothing else
        systemProperties().forEach(System::setProperty);
        ProxyOptions used = ProxyOptions.fromConfiguration(Configuration.getGlobalConfiguration());
        checkState(used != null && used.getAddress().getPort() == proxy.port(), "Azure's client would not use the tests' proxy");
    }

    static Azurite shared()
    {
        return SHARED.get();
    }

    /**
     * What a JVM needs to reach this server.
     */
    Map<String, String> systemProperties()
    {
        return Map.of(
                "https.proxyHost", Loopback.HOST,
                "https.proxyPort", String.valueOf(proxy.port()),
                "javax.net.ssl.trustStore", keyStore.toString(),
                "javax.net.ssl.trustStorePassword", PASSWORD);
    }

    Map<String, String> catalogProperties()
    {
        return Map.of("fs.azure.enabled", "true", "azure.endpoint", "localhost", "azure.auth-type", "ACCESS_KEY", "azure.access-key", KEY);
    }

    /**
     * Creates an empty container and returns its location.
     */
    String createContainer(String account)
    {
        String container = "c" + randomNameSuffix();
        client(account).createBlobContainer(container);
        return "abfss://%s@%s.dfs.localhost".formatted(container, account);
    }

    BlobServiceClient client(String account)
    {
        return new BlobServiceClientBuilder()
                .endpoint("https://%s.blob.localhost".formatted(account))
                .credential(new StorageSharedKeyCredential(account, KEY))
                .buildClient();
    }

    long bytesPassed()
    {
        return proxy.bytesPassed();
    }

    private SSLContext makeCertificate()
            throws IOException, GeneralSecurityException
    {
        String hosts = Stream.of(ACCOUNT, OTHER_ACCOUNT).map("dns:%1$s.blob.localhost,dns:%1$s.dfs.localhost"::formatted)
                .collect(joining(","));
        List<String> command = ImmutableList.<String>builder()
                .add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-genkeypair", "-keyalg", "EC")
                .add("-dname", NAME, "-ext", "san=" + hosts, "-keystore", keyStore.toString(), "-storepass", PASSWORD)
                .build();
        try (ChildProcess keytool = ChildProcess.startPiped("keytool", command, Map.of())) {
            if (keytool.awaitExit() != 0) {
                throw keytool.failure("made no certificate");
            }
        }
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }
}
