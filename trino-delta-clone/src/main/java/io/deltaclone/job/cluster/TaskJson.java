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
import io.airlift.json.JsonCodec;
import io.airlift.json.JsonMapperProvider;
import io.deltaclone.job.work.Routine;
import io.deltaclone.storage.Storage;
import io.deltaclone.table.definition.TableDefinition;
import io.trino.spi.TrinoException;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

import static com.google.common.base.Throwables.throwIfInstanceOf;

/**
 * Routines and tasks as text. A storage goes as its catalog's name, and the worker opens it with the query's identity. A routine or a
 * table's definition may be far larger than a task, so each is posted in the mailbox once, and goes as its number. Not thread-safe.
 */
final class TaskJson
{
    private static final JsonCodec<TableDefinition> DEFINITION = JsonCodec.jsonCodec(TableDefinition.class);
    private static final ObjectMapper JSON = new JsonMapperProvider().get().rebuild()
            .addModule(new SimpleModule()
                    .addSerializer(Storage.class, new StorageWriter())
                    .addDeserializer(Storage.class, new StorageReader())
                    .addSerializer(TableDefinition.class, new DefinitionWriter())
                    .addDeserializer(TableDefinition.class, new DefinitionReader()))
            .build();

    private TaskJson() {}

    static final class Writer
    {
        private final Mailbox mailbox;
        private final Map<TableDefinition, Long> posted = new HashMap<>();

        Writer(Mailbox mailbox)
        {
            this.mailbox = mailbox;
        }

        long post(Routine<?> routine)
        {
            return mailbox.post(write(routine));
        }

        String write(Object value)
        {
            try {
                return JSON.writer().withAttribute(Writer.class, this).writeValueAsString(value);
            }
            catch (JsonProcessingException e) {
                throw failure(e);
            }
        }

        private long numberOf(TableDefinition definition)
        {
            return posted.computeIfAbsent(definition, _ -> mailbox.post(DEFINITION.toJson(definition)));
        }
    }

    static final class Reader
    {
        private final Mailbox mailbox;
        private final Function<String, Storage> storages;
        private final Map<Long, TableDefinition> fetched = new HashMap<>();

        Reader(Mailbox mailbox, Function<String, Storage> storages)
        {
            this.mailbox = mailbox;
            this.storages = storages;
        }

        Routine<?> routineOf(TaskSplit split)
        {
            try {
                Class<?> type = Class.forName(split.routineClass(), false, TaskJson.class.getClassLoader()).asSubclass(Routine.class);
                return (Routine<?>) read(mailbox.fetch(split.routine()), type);
            }
            catch (ClassNotFoundException e) {
                throw new IllegalStateException("The nodes run different releases of the plugin", e);
            }
        }

        <T> T read(String json, Class<T> type)
        {
            try {
                return JSON.readerFor(type).withAttribute(Reader.class, this).readValue(json);
            }
            catch (JsonProcessingException e) {
                throw failure(e);
            }
        }

        private TableDefinition definition(long number)
        {
            return fetched.computeIfAbsent(number, _ -> DEFINITION.fromJson(mailbox.fetch(number)));
        }
    }

    // Jackson wraps what the readers and writers below throw.
    private static RuntimeException failure(JsonProcessingException wrapper)
    {
        Throwables.getCausalChain(wrapper).forEach(cause -> throwIfInstanceOf(cause, TrinoException.class));
        return new IllegalArgumentException(wrapper);
    }

    private static final class DefinitionWriter
            extends JsonSerializer<TableDefinition>
    {
        @Override
        public void serialize(TableDefinition definition, JsonGenerator json, SerializerProvider provider)
                throws IOException
        {
            json.writeNumber(((Writer) provider.getAttribute(Writer.class)).numberOf(definition));
        }
    }

    private static final class DefinitionReader
            extends JsonDeserializer<TableDefinition>
    {
        @Override
        public TableDefinition deserialize(JsonParser json, DeserializationContext context)
                throws IOException
        {
            return ((Reader) context.getAttribute(Reader.class)).definition(json.getLongValue());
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
            return ((Reader) context.getAttribute(Reader.class)).storages.apply(json.getText());
        }
    }
}
