package io.deltaclone.format.delta.json;

import io.deltaclone.table.action.Action;
import io.deltaclone.table.action.SetTransaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestReadAhead
{
    private static final int LONG_LIST = 3 * ReadAhead.ACTIONS_WITHOUT_THREAD + 7;

    @ParameterizedTest
    @ValueSource(ints = {0, 1, ReadAhead.ACTIONS_WITHOUT_THREAD, ReadAhead.ACTIONS_WITHOUT_THREAD + 1024, LONG_LIST})
    void everyActionComesOnceAndInOrder(int count)
    {
        List<Action> actions = IntStream.range(0, count).mapToObj(TestReadAhead::action).toList();
        try (Stream<Action> read = new ReadAhead(ActionReader.of(actions)).stream()) {
            assertThat(read.toList()).isEqualTo(actions);
        }
    }

    @Test
    void aFailureNeverPassesForTheEnd()
    {
        RuntimeException failure = new IllegalStateException("damaged");
        try (ActionReader reader = new ReadAhead(new Failing(failure))) {
            assertThatThrownBy(() -> reader.stream().count()).isSameAs(failure);
            assertThatThrownBy(reader::next).isSameAs(failure);
        }
    }

    @Test
    void aCallerThatStopsEarlyClosesTheSource()
    {
        Failing source = new Failing(new IllegalStateException("read too far"));
        try (Stream<Action> read = new ReadAhead(source).stream()) {
            assertThat(read.limit(ReadAhead.ACTIONS_WITHOUT_THREAD + 1).toList()).hasSize(ReadAhead.ACTIONS_WITHOUT_THREAD + 1);
        }
        assertThat(source.closed).isTrue();
        assertThat(source.count).isLessThan(2 * ReadAhead.ACTIONS_WITHOUT_THREAD);
    }

    private static Action action(int number)
    {
        return new SetTransaction("app", number, OptionalLong.empty());
    }

    private static final class Failing
            implements ActionReader
    {
        private final RuntimeException failure;
        private int count;
        private boolean closed;

        Failing(RuntimeException failure)
        {
            this.failure = failure;
        }

        @Override
        public Action next()
        {
            if (count == LONG_LIST) {
                throw failure;
            }
            return action(count++);
        }

        @Override
        public void close()
        {
            closed = true;
        }
    }
}
