import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee11.servlet.ServletContextHandler;
import org.eclipse.jetty.ee11.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;

import java.io.File;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * Runs Iceberg's reference REST server on 127.0.0.1, with its catalog in SQLite. It asks nobody for credentials.
 * <p>
 * Its data lies in the working folder. Arguments: the port, and any properties of the catalog as KEY=VALUE.
 */
public final class Launcher
{
    private Launcher() {}

    public static void main(String[] arguments)
            throws Exception
    {
        Path data = Path.of("").toAbsolutePath();
        Map<String, String> properties = new HashMap<>(Map.of(
                CatalogProperties.URI, "jdbc:sqlite:" + data.resolve("catalog.db"),
                CatalogProperties.WAREHOUSE_LOCATION, "file://" + data.resolve("warehouse"),
                // SQLite takes one writer at a time
                CatalogProperties.CLIENT_POOL_SIZE, "1",
                "jdbc.schema-version", "V1",
                "jdbc.strict-mode", "true"));
        for (int i = 1; i < arguments.length; i++) {
            String[] property = arguments[i].split("=", 2);
            properties.put(property[0], property[1]);
        }
        JdbcCatalog catalog = new JdbcCatalog(Launcher::files, null, true);
        catalog.initialize("rest", properties);

        // A nested namespace has a control character in its path
        HttpConfiguration http = new HttpConfiguration();
        http.setUriCompliance(UriCompliance.LEGACY);
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server, new HttpConnectionFactory(http));
        connector.setHost("127.0.0.1");
        connector.setPort(Integer.parseInt(arguments[0]));
        server.addConnector(connector);
        ServletContextHandler handler = new ServletContextHandler();
        handler.getServletHandler().setDecodeAmbiguousURIs(true);
        handler.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
        server.setHandler(handler);
        server.start();
        System.out.println("SERVER STARTED");
        server.join();
    }

    private static FileIO files(Map<String, String> properties)
    {
        String named = properties.get(CatalogProperties.FILE_IO_IMPL);
        return named == null ? new LocalFiles() : CatalogUtil.loadFileIO(named, properties, null);
    }

    /**
     * Iceberg's own way to a local disk needs Hadoop.
     */
    private static final class LocalFiles
            implements FileIO
    {
        @Override
        public InputFile newInputFile(String location)
        {
            return new LocalFile(location);
        }

        @Override
        public OutputFile newOutputFile(String location)
        {
            return new LocalFile(location);
        }

        @Override
        public void deleteFile(String location)
        {
            new LocalFile(location).file().delete();
        }
    }

    // Iceberg's local files would report their location without its scheme, and the catalog stores what they report.
    private record LocalFile(String location)
            implements InputFile, OutputFile
    {
        File file()
        {
            if (!location.matches("(file|local):/.*")) {
                throw new IllegalArgumentException("This server keeps tables on the local disk only, and not at " + location);
            }
            return new File(location.substring(location.indexOf(':') + 1));
        }

        @Override
        public long getLength()
        {
            return file().length();
        }

        @Override
        public boolean exists()
        {
            return file().exists();
        }

        @Override
        public SeekableInputStream newStream()
        {
            return Files.localInput(file()).newStream();
        }

        @Override
        public PositionOutputStream create()
        {
            return Files.localOutput(file()).create();
        }

        @Override
        public PositionOutputStream createOrOverwrite()
        {
            return Files.localOutput(file()).createOrOverwrite();
        }

        @Override
        public InputFile toInputFile()
        {
            return this;
        }
    }
}
