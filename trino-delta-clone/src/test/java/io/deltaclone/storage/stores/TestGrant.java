package io.deltaclone.storage.stores;

import io.deltaclone.storage.StoragePath;
import io.trino.spi.TrinoException;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_METASTORE_ERROR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

final class TestGrant
{
    private final Grant grant = new Grant(StoragePath.parse("s3://bucket/t"), this::vend, () -> this.now);
    private Instant now = Instant.EPOCH;
    private Optional<Duration> life = Optional.of(Duration.ofHours(1));
    private boolean catalogIsDown;
    private Runnable whileVending = () -> {};
    private int vended;

    @Test
    void renewsAtHalfLife()
    {
        assertThat(keyAtMinute(0)).isEqualTo("key1");
        assertThat(keyAtMinute(29)).isEqualTo("key1");
        assertThat(keyAtMinute(30)).isEqualTo("key2");
    }

    @Test
    void outlastsAnOutageUntilTheExpiry()
    {
        keyAtMinute(0);
        catalogIsDown = true;
        assertThat(keyAtMinute(59)).isEqualTo("key1");
        assertThatThrownBy(() -> keyAtMinute(60)).hasMessage("down");
        catalogIsDown = false;
        assertThat(keyAtMinute(60)).isEqualTo("key2");
    }

    @Test
    void aRenewalHoldsUpNoOtherThread()
    {
        keyAtMinute(0);
        whileVending = () -> assertThat(CompletableFuture.supplyAsync(() -> grant.current().s3Keys().accessKeyId()))
                .succeedsWithin(Duration.ofMinutes(1))
                .isEqualTo("key1");
        assertThat(keyAtMinute(30)).isEqualTo("key2");
    }

    @Test
    void asksAgainForCredentialsWithoutAnExpiry()
    {
        life = Optional.empty();
        keyAtMinute(0);
        assertThat(keyAtMinute(4)).isEqualTo("key1");
        assertThat(keyAtMinute(5)).isEqualTo("key2");
    }

    private String keyAtMinute(int minute)
    {
        now = Instant.EPOCH.plus(Duration.ofMinutes(minute));
        return grant.current().s3Keys().accessKeyId();
    }

    private VendedCredentials vend()
    {
        if (catalogIsDown) {
            throw new TrinoException(DELTA_CLONE_METASTORE_ERROR, "down");
        }
        whileVending.run();
        vended++;
        return VendedCredentials.forS3("key" + vended, "secret", Optional.of("session"), life.map(now::plus));
    }
}
