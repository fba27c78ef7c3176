package io.deltaclone.model;

import org.junit.jupiter.api.Test;

final class TestModel
{
    @Test
    void afterEachStepEveryTableEqualsTheModel()
    {
        new ModelRun(1, 250).play(Integer.MAX_VALUE, _ -> {});
    }
}
