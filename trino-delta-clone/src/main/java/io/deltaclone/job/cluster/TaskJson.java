package io.deltaclone.job.cluster;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.common.base.Throwables;
import io.airlift.json.JsonMapperProvider;
import io.deltaclone.job.work.Routine;
import io.deltaclone.storage.Storage;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.function.Function;

import static com.google.common.base.Throwables.throwIfInstanceOf;

/**
 * Routines and tasks as text. A storage goes as its catalog's name, and the worker opens it with the query's identity.
 */
final class TaskJson
{
    private static final ObjectMapper JSON = new JsonMapperProvider().get().rebuild()
            .addModule(new SimpleModule()
                    .addSerializer(Storage.class, new StorageWriter())
                    .addDeserializer(Storage.class, new StorageReader()))
            .build();

    private TaskJson() {}

    private interface Storages
    {
        Storage of(String catalog);
    }

    static String write(Object value)
    {
        try {
            return JSON.writeValueAsString(value);
        }
        catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    static <T> T read(String json, Class<T> type, Function<String, Storage> storages)
    {
        try {
            return JSON.readerFor(type).withAttribute(Storages.class, (Storages) storages::apply).readValue(json);
        }
        catch (JsonProcessingException e) {
            throwIfInstanceOf(Throwables.getRootCause(e), TrinoException.class);
            throw new IllegalArgumentException(e);
        }
    }

    static Routine<?> readRoutine(TaskSplit split, Function<String, Storage> storages)
    {
        try {
            Class<?> type = Class.forName(split.routineClass(), false, TaskJson.class.getClassLoader()).asSubclass(Routine.class);
            return (Routine<?>) read(split.routine(), type, storages);
        }
        catch (ClassNotFoundException e) {
            throw new IllegalStateException("The nodes run different releases of the plugin", e);
        }
    }

    private static final class StorageWriter
            extends JsonSerializer<Storage>
    {
        @Override
        public void serialize(Storage storage, JsonGenerator json, SerializerProvider provider)
                throws IOException
        {
            json.writeString(storage.catalog());
        }
    }

    private static final class StorageReader
            extends JsonDeserializer<Storage>
    {
        @Override
        public Storage deserialize(JsonParser json, DeserializationContext context)
                throws IOException
        {
            return ((Storages) context.getAttribute(Storages.class)).of(json.getText());
        }
    }
}
