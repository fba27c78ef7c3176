package io.deltaclone.interop;

import javax.net.ssl.SSLSocketFactory;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Trino reaches Azure at {@code https://ACCOUNT.blob.ENDPOINT}, on no port that a test could choose. So it gets this proxy, which
 * connects to Azurite and to nothing else. Azurite has no {@code dfs} host, and the proxy answers there as an account without a
 * hierarchical namespace does.
 */
final class AzureProxy
{
    private static final String FLAT_NAMESPACE =
            "HTTP/1.1 400 Bad Request\r\nx-ms-error-code: HierarchicalNamespaceNotEnabled\r\nContent-Length: 0\r\n\r\n";

    private final int azuritePort;
    private final SSLSocketFactory tls;
    private final ServerSocket listener;
    private final AtomicLong bytesPassed = new AtomicLong();

    AzureProxy(int azuritePort, SSLSocketFactory tls)
            throws IOException
    {
        this.azuritePort = azuritePort;
        this.tls = tls;
        this.listener = new ServerSocket(0, 200, InetAddress.ofLiteral(Loopback.HOST));
        Thread.ofPlatform().daemon().start(this::accept);
    }

    int port()
    {
        return listener.getLocalPort();
    }

    long bytesPassed()
    {
        return bytesPassed.get();
    }

    private void accept()
    {
        try {
            while (true) {
                Socket client = listener.accept();
                Thread.startVirtualThread(() -> serve(client));
            }
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void serve(Socket client)
    {
        try (client) {
            client.setTcpNoDelay(true);
            String request = readHead(client.getInputStream());
            if (!request.matches("(?s)CONNECT \\w+\\.(blob|dfs)\\.localhost:443 .*")) {
                client.getOutputStream().write("HTTP/1.1 403 Forbidden\r\n\r\n".getBytes(ISO_8859_1));
                return;
            }
            client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(ISO_8859_1));
            if (request.contains(".dfs.")) {
                answerAsDfs(tls.createSocket(client, null, true));
                return;
            }
            try (Socket azurite = new Socket(Loopback.HOST, azuritePort)) {
                azurite.setTcpNoDelay(true);
                Thread.startVirtualThread(() -> pass(azurite, client));
                pass(client, azurite);
            }
        }
        catch (IOException _) {
            // The client has hung up.
        }
    }

    private static void answerAsDfs(Socket client)
            throws IOException
    {
        while (readHead(client.getInputStream()).startsWith("HEAD ")) {
            client.getOutputStream().write(FLAT_NAMESPACE.getBytes(ISO_8859_1));
        }
    }

    private void pass(Socket from, Socket to)
    {
        byte[] buffer = new byte[64 * 1024];
        try (to) {
            for (int count = from.getInputStream().read(buffer); count >= 0; count = from.getInputStream().read(buffer)) {
                bytesPassed.addAndGet(count);
                to.getOutputStream().write(buffer, 0, count);
            }
        }
        catch (IOException _) {
            // One side has hung up.
        }
    }

    private static String readHead(InputStream input)
            throws IOException
    {
        StringBuilder head = new StringBuilder();
        for (String line = FaultyProxy.readLine(input); !line.isEmpty(); line = FaultyProxy.readLine(input)) {
            head.append(line).append('\n');
        }
        return head.toString();
    }
}
