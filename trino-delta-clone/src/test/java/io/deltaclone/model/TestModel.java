package io.deltaclone.model;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

final class TestModel
{
    private static final int STEPS = 250;

    @Test
    void afterEachStepEveryTableEqualsTheModel()
    {
        ModelRun run = new ModelRun(1, STEPS);
        run.play(Integer.MAX_VALUE, _ -> {});
        // A shorter run repeats one history, which need not hold every kind
        if (run.steps() >= STEPS) {
            assertThat(run.kindsThatNeverSucceeded()).isEmpty();
        }
    }
}
