package io.deltaclone.model;

import org.junit.jupiter.api.Test;

final class TestModel
{
    @Test
    void afterEachStepEveryTableEqualsTheModel()
    {
        new ModelRun(1, 150).play(Integer.MAX_VALUE, _ -> {});
    }
}
