package io.deltaclone.model;

import io.deltaclone.testing.Sampling;
import org.junit.jupiter.api.Test;

import java.util.List;

final class TestModel
{
    @Test
    void afterEachStepEveryTableEqualsTheModel()
    {
        // Between them these three meet every kind of step and every case. The sample is the first alone
        new ModelRun(List.of(1L, 4L, 6L), Sampling.size(1, 250)).play(Integer.MAX_VALUE, _ -> {});
    }
}
