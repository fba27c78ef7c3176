package io.deltaclone.benchmark;

import com.google.common.util.concurrent.Uninterruptibles;
import io.deltaclone.interop.FaultyProxy;
import io.deltaclone.interop.Minio;

import java.io.IOException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * {@link Minio#shared()} behind a proxy. While something is measured it delays and notes each request, and otherwise only passes it on.
 */
final class DistantStore
        implements AutoCloseable
{
    static final Duration DELAY = Duration.ofMillis(20);

    // The rows of system.clone_operations are written in the background, by the clock, and no statement waits for them
    private static final String BACKGROUND = "registry/operations/";

    private final Queue<Traffic.Request> requests = new ConcurrentLinkedQueue<>();
    private final FaultyProxy proxy = FaultyProxy.telling(Minio.shared().endpoint(), this::arrive);
    private volatile Duration delay = Duration.ZERO;

    String endpoint()
    {
        return proxy.endpoint();
    }

    Traffic measure(Step work)
            throws Exception
    {
        return measure(DELAY, work);
    }

    Traffic measure(Duration forEachRequest, Step work)
            throws Exception
    {
        requests.clear();
        delay = forEachRequest;
        try {
            long start = System.nanoTime();
            work.run();
            return new Traffic(List.copyOf(requests), (System.nanoTime() - start) / 1e9);
        }
        finally {
            delay = Duration.ZERO;
        }
    }

    private void arrive(String request)
    {
        if (delay.isPositive()) {
            long arrived = System.nanoTime();
            Uninterruptibles.sleepUninterruptibly(delay);
            String line = URLDecoder.decode(request, UTF_8);
            if (!line.contains(BACKGROUND)) {
                requests.add(new Traffic.Request(line, arrived, System.nanoTime()));
            }
        }
    }

    @Override
    public void close()
            throws IOException
    {
        proxy.close();
    }
}
