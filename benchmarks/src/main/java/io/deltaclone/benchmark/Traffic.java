package io.deltaclone.benchmark;

import java.time.Duration;
import java.util.List;

import static java.util.Comparator.comparingLong;

/**
 * The requests that one statement has sent to the store, and how long it took.
 */
record Traffic(List<Request> requests, double seconds)
{
    /**
     * @param line the method and the decoded target
     * @param arrived with {@code released}, the ends of its delay, by {@link System#nanoTime}
     */
    record Request(String line, long arrived, long released) {}

    int count()
    {
        return requests.size();
    }

    /**
     * The longest chain of requests in which each came only after the delay of the one before.
     */
    int inARow()
    {
        int length = 0;
        long free = Long.MIN_VALUE;
        for (Request request : requests.stream().sorted(comparingLong(Request::released)).toList()) {
            if (request.arrived() >= free) {
                length++;
                free = request.released();
            }
        }
        return length;
    }

    /**
     * What the delays alone would take, with so many requests under way at all times.
     */
    Duration floor(int concurrency)
    {
        return DistantStore.DELAY.multipliedBy(count()).dividedBy(concurrency);
    }
}
