package io.deltaclone.operation.call;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.concurrent.CountDownLatch;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestTableWork
{
    @Test
    void anInterruptDoesNotPassForSuccess()
    {
        Thread statement = Thread.currentThread();
        try {
            assertThatThrownBy(() -> new TableWork(1, () -> {}).forEach(List.of("first", "never begun"), _ -> {
                statement.interrupt();
                // The pool passes the interrupt on, once it has dropped the second item
                assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
            })).hasMessage("The statement was interrupted");
        }
        finally {
            boolean _ = Thread.interrupted();
        }
    }
}
