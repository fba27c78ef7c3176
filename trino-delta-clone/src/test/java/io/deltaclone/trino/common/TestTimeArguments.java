package io.deltaclone.trino.common;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Instant;
import java.time.ZoneId;

import static org.assertj.core.api.Assertions.assertThat;

class TestTimeArguments
{
    private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");

    @ParameterizedTest
    @CsvSource({
            "2026-12-01, 2026-11-30T15:00:00Z",
            "' 2026-12-01 8:00 ', 2026-11-30T23:00:00Z",
            "2026-12-01t08:00:00z, 2026-12-01T08:00:00Z",
            "2026-12-01 08:00:00.123456789012 UTC, 2026-12-01T08:00:00.123456789Z",
            "2026-12-01 08:00:00-05:00, 2026-12-01T13:00:00Z",
            "2026-2-1 europe/zurich, 2026-01-31T23:00:00Z",
    })
    void reads(String text, Instant expected)
    {
        assertThat(TimeArguments.parse(text, TOKYO)).contains(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "yesterday", "2026-02-30", "2026-12-01 25:00", "2026-12-01 08:001", "2026-12-01 08", "2026-12-01 Mars/Olympus", "01/12/2026"})
    void refuses(String text)
    {
        assertThat(TimeArguments.parse(text, TOKYO)).isEmpty();
    }
}
