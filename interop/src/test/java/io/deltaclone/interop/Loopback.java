package io.deltaclone.interop;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Ports on 127.0.0.1, where every server of the tests listens.
 */
public final class Loopback
{
    public static final String HOST = "127.0.0.1";

    private static final AtomicInteger NEXT_PORT = new AtomicInteger(ThreadLocalRandom.current().nextInt(20_000, 31_000));
    private static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Loopback() {}

    public static int freePort()
    {
        // Below the range from which the system gives out ports, or one might be taken before its server has started
        while (true) {
            try (ServerSocket socket = new ServerSocket(NEXT_PORT.getAndIncrement(), 1, InetAddress.ofLiteral(HOST))) {
                return socket.getLocalPort();
            }
            catch (BindException _) {
                // In use
            }
            catch (IOException e) {
                throw new UncheckedIOException(e);
            }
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
