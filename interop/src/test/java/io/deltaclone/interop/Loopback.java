package io.deltaclone.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;

/**
 * Ports on 127.0.0.1, where every server of the tests listens.
 */
public final class Loopback
{
    public static final String HOST = "127.0.0.1";

    private static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Loopback() {}

    public static int freePort()
    {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
            return socket.getLocalPort();
        }
        catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static URI httpUri(int port)
    {
        return URI.create("http://" + HOST + ":" + port);
    }

    public static boolean isListening(int port)
    {
        try (Socket _ = new Socket(HOST, port)) {
            return true;
        }
        catch (IOException _) {
            return false;
        }
    }

    public static boolean answersOk(URI uri)
    {
        try {
            return HTTP.send(HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(10)).build(), BodyHandlers.discarding()).statusCode() == 200;
        }
        catch (IOException _) {
            return false;
        }
        catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
