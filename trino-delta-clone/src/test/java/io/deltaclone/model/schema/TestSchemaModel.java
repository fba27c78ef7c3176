package io.deltaclone.model.schema;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.airlift.log.Logger;
import io.deltaclone.testing.Lake;
import io.deltaclone.testing.Sampling;
import org.junit.jupiter.api.Test;

import java.util.Map;
import java.util.stream.IntStream;

import static io.trino.testing.TestingNames.randomNameSuffix;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

final class TestSchemaModel
{
    private static final int FIRST_SEED = Integer.getInteger("schemas.seed", 1);
    private static final int HISTORIES = Integer.getInteger("schemas.histories", Sampling.size(2, 16));

    @Test
    void afterEachStatementBothSchemasEqualTheModel()
    {
        Lake lake = Lake.shared();
        String catalog = "schemas_" + randomNameSuffix();
        lake.addCatalog(catalog, Map.of("delta.vacuum.min-retention", "0s", "delta.clone.registry-location", lake.newLocation()));
        Multiset<Situation> met = EnumMultiset.create(Situation.class);
        assertAll(IntStream.range(FIRST_SEED, FIRST_SEED + HISTORIES).mapToObj(seed -> () -> {
            new History(new Environment(catalog, seed, met)).play();
            Logger.get(TestSchemaModel.class).info("Up to seed %s: %s", seed, met);
        }));
        if (System.getProperty("schemas.seed") == null) {
            int all = Situation.values().length;
            assertThat(met.elementSet()).hasSizeGreaterThanOrEqualTo(Sampling.size(all / 2, all));
        }
    }
}
