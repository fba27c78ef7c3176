package io.deltaclone.interop;

import com.google.common.base.Suppliers;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * delta-rs, in a process of its own. It reaches local paths, and s3:// on {@link Minio#shared()}.
 * Rows have the form of {@link Rows}, and a refusal is a {@link PeerException}.
 */
public final class DeltaRs
{
    private static final Supplier<DeltaRs> SHARED = Suppliers.memoize(DeltaRs::new);

    private final PythonPeer peer;

    private DeltaRs()
    {
        this.peer = new PythonPeer("delta_rs", List.of(), Map.of(
                "AWS_ENDPOINT_URL", Minio.shared().endpoint().toString(),
                "AWS_ALLOW_HTTP", "true",
                "AWS_REGION", Minio.REGION,
                "AWS_ACCESS_KEY_ID", Minio.ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY", Minio.SECRET_KEY));
    }

    public static DeltaRs shared()
    {
        return SHARED.get();
    }

    /**
     * Queries the table, as {@code t}, through QueryBuilder, which follows absolute paths and deletion vectors.
     */
    public List<List<Object>> sql(Object location, String sql)
    {
        return peer.call(Map.of("location", location.toString(), "sql", sql));
    }

    public List<List<Object>> read(Object location)
    {
        return sql(location, "SELECT * FROM t");
    }

    /**
     * Reads the change feed through load_cdf, from this version on.
     */
    public List<List<Object>> changesFrom(Object location, long version, String... columns)
    {
        return peer.call(Map.of("location", location.toString(), "changes_from", version, "columns", List.of(columns)));
    }

    /**
     * Reads through to_pyarrow_table, which follows neither absolute paths nor deletion vectors.
     */
    public List<List<Object>> readWithPyarrow(Object location)
    {
        return peer.call(Map.of("location", location.toString()));
    }

    /**
     * Runs Python statements, in which {@code deltalake}, {@code pyarrow} and {@code location} are defined.
     */
    public void python(Object location, String statements)
    {
        peer.call(Map.of("location", location.toString(), "python", statements));
    }
}
