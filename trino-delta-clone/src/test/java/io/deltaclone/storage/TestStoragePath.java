package io.deltaclone.storage;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.net.URI;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

import static io.deltaclone.error.DeltaCloneErrorCode.DELTA_CLONE_INVALID_LOCATION;
import static io.deltaclone.storage.StoragePath.parse;
import static io.trino.testing.assertions.TrinoExceptionAssert.assertTrinoExceptionThrownBy;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

final class TestStoragePath
{
    private static final List<String> PIECES = List.of("a", "Z", "7", " ", "+", "%", "%20", "%2F", "%zz", ":", "=", "?", "#", "&", "[", "\\", "\"", "'", "\n", "ü", "表", "😀", "x.", "@", "*");

    @ParameterizedTest
    @CsvSource({
            "/data/t, file:///data/t",
            "file:/data/t/, file:///data/t",
            "FILE://localhost/data//t, file:///data/t",
            "file:///data/./x/../t, file:///data/t",
            "file:///../data, file:///data",
            "s3a://bucket/t/, s3://bucket/t",
            "s3n://bucket, s3://bucket/",
            "abfss://c@a.dfs.core.windows.net/t, abfs://c@a.dfs.core.windows.net/t",
            "https://a.blob.core.windows.net/c/t/$1, abfs://c@a.dfs.core.windows.net/t/$1",
            "HTTPS://a.dfs.core.windows.net/c, abfs://c@a.dfs.core.windows.net/",
    })
    void spellingsOfOnePlaceAreEqual(String one, String other)
    {
        assertThat(parse(one)).isEqualTo(parse(other)).hasSameHashCodeAs(parse(other));
        assertThat(parse(one).canonical()).isEqualTo(parse(other).canonical());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "data/t", "s3:bucket", "s3:", "file://host/data", "://x", "c:\\data"})
    void refusesWhatIsNotAbsolute(String location)
    {
        assertTrinoExceptionThrownBy(() -> parse(location)).hasErrorCode(DELTA_CLONE_INVALID_LOCATION).hasMessageContaining("'" + location + "'");
    }

    @Test
    void keepsSchemeAsGiven()
    {
        assertThat(parse("s3a://bucket/t").child("x").toUri()).isEqualTo("s3a://bucket/t/x");
        assertThat(parse("/new york/c++").toUri()).isEqualTo("file:/new%20york/c++");
    }

    @Test
    void comparesFoldersBySegment()
    {
        StoragePath orders = parse("s3://bucket/orders");
        assertThat(orders.contains(parse("s3a://bucket/orders"))).isTrue();
        assertThat(orders.relativize(parse("s3a://bucket/orders/a/b"))).contains("a/b");
        assertThat(orders.relativize(orders)).isEmpty();
        assertThat(List.of("s3://bucket/orders2/a", "s3://bucket/orders/../a", "s3://bucket2/orders/a", "gs://bucket/orders/a", "s3://bucket"))
                .noneMatch(other -> orders.contains(parse(other)));
    }

    @ParameterizedTest
    @CsvSource({
            "a%20b/c+d.parquet, s3://bucket/t/a b/c+d.parquet",
            "p=5%2525/x, s3://bucket/t/p=5%25/x",
            "p=1:2/x, s3://bucket/t/p=1:2/x",
            "p=5%/x, s3://bucket/t/p=5%/x",
            "/other/x, s3://bucket/other/x",
            "../other/x, s3://bucket/other/x",
            "file:/data/Z%C3%BCrich, file:///data/Zürich",
    })
    void resolvesPathsFromLog(String uri, String expected)
    {
        assertThat(parse("s3://bucket/t").resolveUri(uri)).isEqualTo(parse(expected));
    }

    @Test
    void anyNameSurvivesEncoding()
    {
        Random random = new Random(20261225);
        for (int round = 0; round < 2000; round++) {
            StoragePath root = parse(random.nextBoolean() ? "s3a://bucket" : "file:///").child(randomPath(random));
            String relative = randomPath(random);
            StoragePath file = root.child(relative);
            String encoded = UriCodec.encode(relative);

            assertThat(UriCodec.decode(encoded)).isEqualTo(relative);
            assertThat(root.resolveUri(encoded)).isEqualTo(file);
            assertThat(parse("gs://elsewhere/t").resolveUri(file.toUri())).isEqualTo(file);
            assertThat(parse(file.toString())).isEqualTo(file);
            assertThat(root.relativize(file)).contains(relative);
            // Spark reads these paths with java.net.URI.
            assertThat(URI.create(encoded).getPath()).isEqualTo(relative);
            assertThat(URI.create(file.toUri()).getPath()).isEqualTo(file.path());
        }
    }

    private static String randomPath(Random random)
    {
        return Stream.generate(() -> random.ints(1 + random.nextInt(4), 0, PIECES.size()).mapToObj(PIECES::get).collect(joining()))
                .limit(1 + random.nextInt(3))
                .collect(joining("/"));
    }
}
