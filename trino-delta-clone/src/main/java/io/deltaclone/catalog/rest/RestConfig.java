package io.deltaclone.catalog.rest;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import io.airlift.configuration.Config;
import io.airlift.configuration.ConfigDescription;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Locale.ENGLISH;

public class RestConfig
{
    private Map<String, String> files = Map.of();

    /**
     * Each catalog's file, by its name.
     */
    Map<String, String> files()
    {
        return files;
    }

    // Airlift refuses a property that has no getter
    public List<String> getCatalogs()
    {
        return files.entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue()).toList();
    }

    @Config("delta.clone.iceberg-catalogs")
    @ConfigDescription("Iceberg REST catalogs whose tables can be sources and targets, each as NAME=FILE")
    public RestConfig setCatalogs(List<String> catalogs)
    {
        Map<String, String> found = new HashMap<>();
        for (String entry : catalogs) {
            List<String> parts = Splitter.on('=').limit(2).trimResults().splitToList(entry);
            checkArgument(parts.size() == 2 && !parts.contains(""), "Write '%s' like rest=etc/catalog/rest.properties", entry);
            checkArgument(found.put(parts.get(0).toLowerCase(ENGLISH), parts.get(1)) == null, "%s is named twice", parts.get(0));
        }
        this.files = ImmutableMap.copyOf(found);
        return this;
    }
}
