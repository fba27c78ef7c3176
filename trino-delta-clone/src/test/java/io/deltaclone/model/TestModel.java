package io.deltaclone.model;

import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

final class TestModel
{
    @Test
    void afterEachStepEveryTableEqualsTheModel()
    {
        ModelRun run = new ModelRun(1, 250);
        run.play(Integer.MAX_VALUE, _ -> {});
        assertThat(run.kindsThatNeverSucceeded()).isEmpty();
    }
}
