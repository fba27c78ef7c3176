package io.deltaclone.format.delta;

import io.deltaclone.table.file.FileKey;
import io.deltaclone.table.file.FileKeySet;
import org.junit.jupiter.api.Test;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;

final class TestFileKeySet
{
    @Test
    void agreesWithAHashSet()
    {
        Random random = new Random(1);
        FileKeySet keys = new FileKeySet();
        Set<Integer> model = new HashSet<>();
        for (int i = 0; i < 20_000; i++) {
            int file = random.nextInt(15_000);
            assertThat(keys.add(FileKey.ofText("f" + file))).isEqualTo(model.add(file));
        }
        FileKeySet union = new FileKeySet();
        union.add(FileKey.ofText("f-1"));
        union.addAll(keys);
        model.add(-1);
        assertThat(union.size()).isEqualTo(model.size());
        for (int file = -5; file < 15_000; file++) {
            assertThat(union.contains(FileKey.ofText("f" + file))).isEqualTo(model.contains(file));
        }
    }
}
