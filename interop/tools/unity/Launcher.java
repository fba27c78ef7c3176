import com.linecorp.armeria.server.Server;
import com.linecorp.armeria.server.ServerPort;
import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.migrate.SchemaMigrator;
import io.unitycatalog.server.model.AwsCredentials;
import io.unitycatalog.server.model.TemporaryCredentials;
import io.unitycatalog.server.service.credential.CloudCredentialVendor;
import io.unitycatalog.server.service.credential.CredentialContext;
import io.unitycatalog.server.service.credential.aws.AwsPolicyGenerator;
import io.unitycatalog.server.utils.ServerProperties;
import io.unitycatalog.server.utils.UriScheme;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.Credentials;

import java.io.IOException;
import java.io.Reader;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * Starts Unity Catalog on 127.0.0.1 and the port that is its argument, with the catalog "unity". The database, the configuration and that
 * catalog's tables lie in the working folder. Configuration files that are there already are kept.
 */
public final class Launcher
{
    private static final String HOST = "127.0.0.1";
    private static final String STS_ENDPOINT = "sts.endpoint";
    private static final Path CONFIGURATION = Path.of("etc", "conf");

    private Launcher() {}

    public static void main(String[] arguments)
    {
        try {
            start(Integer.parseInt(arguments[0]));
            System.out.println("SERVER STARTED");
        }
        catch (Exception | LinkageError e) {
            // The server's threads would keep the process alive
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static void start(int port)
            throws IOException, InterruptedException, ReflectiveOperationException
    {
        configure("server.properties", "server.env=dev", "server.authorization=disable");
        configure(
                "hibernate.properties",
                "hibernate.connection.driver_class=org.h2.Driver",
                "hibernate.connection.url=jdbc:h2:file:./db/unity;DB_CLOSE_DELAY=-1;WRITE_DELAY=0");
        configure(
                "server.log4j2.properties",
                "appender.console.type=Console",
                "appender.console.name=console",
                "rootLogger.level=warn",
                "rootLogger.appenderRef.console.ref=console");

        Properties database = new Properties();
        try (Reader reader = Files.newBufferedReader(CONFIGURATION.resolve("hibernate.properties"))) {
            database.load(reader);
        }
        try (SchemaMigrator migrator = SchemaMigrator.fromHibernateProperties(database)) {
            migrator.upgradeSchema();
        }

        // Its own main class would open a second port. It has no setting for the address, and would listen on every interface
        UnityCatalogServer.Builder builder = UnityCatalogServer.builder().port(port);
        if (System.getProperty(STS_ENDPOINT) != null) {
            builder.credentialOperations(new ScopedKeys());
        }
        UnityCatalogServer unity = builder.build();
        Server server = (Server) field(UnityCatalogServer.class, "server").get(unity);
        for (ServerPort listener : server.config().ports()) {
            field(ServerPort.class, "localAddress").set(listener, new InetSocketAddress(HOST, listener.localAddress().getPort()));
        }
        if (!server.config().ports().stream().allMatch(listener -> listener.localAddress().getAddress().isLoopbackAddress())) {
            throw new IllegalStateException("The server can't be kept to " + HOST);
        }
        unity.start();
        // Where rights are checked, that is for the administrator to do
        if (!new ServerProperties(UnityCatalogServer.SERVER_PROPERTIES_FILE).isAuthorizationEnabled()) {
            createCatalog(port);
        }
    }

    private static void createCatalog(int port)
            throws IOException, InterruptedException
    {
        URI warehouse = Files.createDirectories(Path.of("warehouse").toAbsolutePath()).toUri();
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://" + HOST + ":" + port + "/api/2.1/unity-catalog/catalogs"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"name\": \"unity\", \"storage_root\": \"" + warehouse + "\"}"));
        HttpResponse<String> reply = HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
        if (reply.statusCode() != 200 && !reply.body().contains("ALREADY_EXISTS")) {
            throw new IllegalStateException("Can't create the catalog: " + reply.body());
        }
    }

    private static void configure(String name, String... lines)
            throws IOException
    {
        Path file = Files.createDirectories(CONFIGURATION).resolve(name);
        if (!Files.exists(file)) {
            Files.writeString(file, String.join("\n", lines) + "\n");
        }
    }

    private static Field field(Class<?> owner, String name)
            throws NoSuchFieldException
    {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    /**
     * For the tests' S3: keys for any bucket from the STS at -Dsts.endpoint, under the policy that Unity Catalog writes for the folder.
     */
    private static final class ScopedKeys
            extends CloudCredentialVendor
    {
        private final StsClient sts = StsClient.builder()
                .endpointOverride(URI.create(System.getProperty(STS_ENDPOINT)))
                .region(Region.US_EAST_1)
                .credentialsProvider(EnvironmentVariableCredentialsProvider.create())
                .httpClientBuilder(Apache5HttpClient.builder())
                .build();

        ScopedKeys()
        {
            super(new ServerProperties(UnityCatalogServer.SERVER_PROPERTIES_FILE));
        }

        @Override
        public TemporaryCredentials vendCredential(CredentialContext context)
        {
            if (context.getStorageScheme() != UriScheme.S3) {
                return super.vendCredential(context);
            }
            String role = "arn:aws:iam::123456789012:role/unity";
            String policy = AwsPolicyGenerator
                    .generatePolicy(context.getPrivileges(), context.getLocations(), role, Region.US_EAST_1, true);
            Credentials keys = sts.assumeRole(request -> request.roleArn(role).roleSessionName("unity").policy(policy)).credentials();
            return new TemporaryCredentials().expirationTime(keys.expiration().toEpochMilli()).awsTempCredentials(new AwsCredentials()
                    .accessKeyId(keys.accessKeyId())
                    .secretAccessKey(keys.secretAccessKey())
                    .sessionToken(keys.sessionToken()));
        }
    }
}
