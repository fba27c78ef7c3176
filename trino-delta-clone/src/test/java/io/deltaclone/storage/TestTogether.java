package io.deltaclone.storage;

import com.google.common.util.concurrent.Uninterruptibles;
import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * Only requests to a remote store overlap, which the race and fault tests never see.
 */
final class TestTogether
{
    private final Together together = Together.at(StoragePath.parse("s3://bucket/table"));

    @Test
    void answersKeepTheOrderOfTheirRequests()
    {
        List<Integer> items = IntStream.range(0, 40).boxed().toList();
        CountDownLatch second = new CountDownLatch(1);
        assertThat(together.map(items, item -> {
            if (item == 0) {
                await(second);
            }
            second.countDown();
            return item;
        })).isEqualTo(items);
    }

    @Test
    void aFailureWaitsForTheOtherRequests()
    {
        CountDownLatch failing = new CountDownLatch(2);
        AtomicBoolean ended = new AtomicBoolean();
        assertThatThrownBy(() -> together.run(
                () -> fail(failing, "first"),
                () -> fail(failing, "second"),
                () -> {
                    await(failing);
                    ended.set(true);
                })).hasMessage("first");
        assertThat(ended).isTrue();
    }

    @Test
    void aReadAheadThatFailsIsMadeAgainByItsStep()
    {
        Memo memo = new Memo();
        CountDownLatch failing = new CountDownLatch(1);
        assertThat(together.withReadAhead(() -> "opened", () -> memo.check(() -> fail(failing, "ahead"), "room"))).isEqualTo("opened");
        assertThat(failing.getCount()).isZero();
        assertThatThrownBy(() -> memo.check(() -> fail(failing, "again"), "room")).hasMessage("again");
    }

    private static void fail(CountDownLatch failing, String message)
    {
        failing.countDown();
        throw new IllegalStateException(message);
    }

    private static void await(CountDownLatch latch)
    {
        assertThat(Uninterruptibles.awaitUninterruptibly(latch, 1, MINUTES)).isTrue();
    }
}
