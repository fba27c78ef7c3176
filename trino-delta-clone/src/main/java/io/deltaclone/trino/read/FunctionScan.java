package io.deltaclone.trino.read;

import com.google.common.collect.Lists;
import io.airlift.slice.Slice;
import io.trino.spi.connector.ColumnMetadata;
import io.trino.spi.connector.ConnectorPageSource;
import io.trino.spi.connector.ConnectorSession;
import io.trino.spi.connector.ConnectorSplit;
import io.trino.spi.connector.ConnectorSplitSource;
import io.trino.spi.function.table.AbstractConnectorTableFunction;
import io.trino.spi.function.table.Argument;
import io.trino.spi.function.table.ArgumentSpecification;
import io.trino.spi.function.table.ConnectorTableFunctionHandle;
import io.trino.spi.function.table.Descriptor;
import io.trino.spi.function.table.ScalarArgument;
import io.trino.spi.function.table.ScalarArgumentSpecification;
import io.trino.spi.function.table.TableFunctionAnalysis;
import io.trino.spi.type.Type;
import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;
import java.util.Optional;

import static io.trino.spi.function.table.ReturnTypeSpecification.GenericTable.GENERIC_TABLE;
import static io.trino.spi.type.VarcharType.VARCHAR;
import static java.util.Locale.ENGLISH;

/**
 * A table function of the schema {@code system}, whose rows come from splits. Bind it into the set of {@code ConnectorTableFunction}.
 *
 * @param <H> the handle that its analysis returns, and no other function's
 */
public abstract class FunctionScan<H extends ConnectorTableFunctionHandle>
        extends AbstractConnectorTableFunction
{
    private final Class<H> handleType;

    protected FunctionScan(String name, Class<H> handleType, ArgumentSpecification... arguments)
    {
        super("system", name, List.of(arguments), GENERIC_TABLE);
        this.handleType = handleType;
    }

    protected abstract ConnectorSplitSource splits(ConnectorSession session, H handle);

    protected abstract ConnectorPageSource pages(ConnectorSession session, H handle, ConnectorSplit split);

    final boolean handles(ConnectorTableFunctionHandle handle)
    {
        return handleType.isInstance(handle);
    }

    final ConnectorSplitSource splitsOf(ConnectorSession session, ConnectorTableFunctionHandle handle)
    {
        return splits(session, handleType.cast(handle));
    }

    final ConnectorPageSource pagesOf(ConnectorSession session, ConnectorTableFunctionHandle handle, ConnectorSplit split)
    {
        return pages(session, handleType.cast(handle), split);
    }

    protected final TableFunctionAnalysis analysis(List<ColumnMetadata> columns, H handle)
    {
        List<String> names = Lists.transform(columns, ColumnMetadata::getName);
        return TableFunctionAnalysis.builder()
                .returnedType(Descriptor.descriptor(names, Lists.transform(columns, ColumnMetadata::getType)))
                .handle(handle)
                .build();
    }

    protected static ArgumentSpecification required(String name)
    {
        return ScalarArgumentSpecification.builder().name(name.toUpperCase(ENGLISH)).type(VARCHAR).build();
    }

    @SuppressWarnings("NullAway") // an argument is made optional by a default of null
    protected static ArgumentSpecification optional(String name, Type type)
    {
        return ScalarArgumentSpecification.builder().name(name.toUpperCase(ENGLISH)).type(type).defaultValue(null).build();
    }

    protected static <T> Optional<T> value(Map<String, Argument> arguments, String name, Class<T> type)
    {
        return Optional.ofNullable((ScalarArgument) arguments.get(name.toUpperCase(ENGLISH))).map(ScalarArgument::getValue).map(type::cast);
    }

    /**
     * Null if it is left out or NULL, as a procedure's argument is.
     */
    protected static @Nullable String text(Map<String, Argument> arguments, String name)
    {
        return value(arguments, name, Slice.class).map(Slice::toStringUtf8).orElse(null);
    }
}
