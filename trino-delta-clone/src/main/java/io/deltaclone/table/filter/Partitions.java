package io.deltaclone.table.filter;

import io.deltaclone.table.action.AddFile;
import io.deltaclone.table.action.FileAction;
import io.deltaclone.table.action.RemoveFile;
import io.deltaclone.table.definition.TableDefinition;
import io.deltaclone.table.file.FileQuery;
import io.deltaclone.table.schema.DeltaField;
import io.deltaclone.table.value.PartitionValues;
import io.trino.spi.TrinoException;
import io.trino.spi.predicate.Domain;
import io.trino.spi.predicate.TupleDomain;
import org.jspecify.annotations.Nullable;

import java.util.Map;

/**
 * A {@link PartitionFilter} in the terms of one version of a table.
 */
public record Partitions(TableDefinition table, Map<DeltaField, Domain> domains)
{
    /**
     * With the names and types that the columns have in this version.
     */
    public PartitionFilter toFilter()
    {
        return PartitionFilter.of(table, domains);
    }

    public boolean contains(Map<String, @Nullable String> partitionValues)
    {
        return domains.entrySet().stream().allMatch(column -> {
            String text = PartitionValues.find(partitionValues, column.getKey().physicalName(table.mapping()));
            return column.getValue().includesNullableValue(PartitionValues.parse(column.getKey(), text));
        });
    }

    /**
     * For an action of any version. In doubt it may: a remove need not give its partition, and the column may have had another type.
     */
    public boolean mayContain(FileAction file)
    {
        try {
            return switch (file) {
                case AddFile add -> contains(add.partitionValues());
                case RemoveFile remove -> remove.partitionValues().filter(values -> !values.isEmpty()).map(this::contains).orElse(true);
            };
        }
        catch (TrinoException _) {
            return true;
        }
    }

    /**
     * Lets the log pass over the files of other partitions unread.
     */
    public FileQuery narrow(FileQuery query)
    {
        return new FileQuery(query.hint().intersect(TupleDomain.withColumnDomains(domains)), query.withStats(), query.fileNames());
    }
}
