package io.deltaclone.sandbox;

import com.google.inject.Inject;
import com.google.inject.Module;
import io.trino.plugin.iceberg.IcebergPlugin;
import io.trino.plugin.tpch.TpchPlugin;
import io.trino.server.PluginInstaller;
import io.trino.server.PluginManager;
import io.trino.server.Server;
import io.trino.spi.Plugin;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

import static com.google.inject.Scopes.SINGLETON;
import static com.google.inject.multibindings.OptionalBinder.newOptionalBinder;

/**
 * Trino's production server. Maven Central has its libraries, but neither its main class nor packaged tpch and Iceberg plugins.
 */
public final class SandboxServer
        extends Server
{
    public static void main(String[] arguments)
    {
        Thread.ofPlatform().name("launcher-watch").daemon().start(SandboxServer::exitWithLauncher);
        new SandboxServer().start(Server.class.getPackage().getImplementationVersion());
    }

    // The launcher holds the other end of stdin, which closes however the launcher ends.
    private static void exitWithLauncher()
    {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        }
        catch (IOException e) {
            System.err.println("Lost the launcher: " + e);
        }
        System.exit(0);
    }

    @Override
    protected Iterable<? extends Module> getAdditionalModules()
    {
        Module module = binder -> {
            binder.bind(PluginManager.class).in(SINGLETON);
            newOptionalBinder(binder, PluginInstaller.class).setBinding().to(InstallerWithBuiltIns.class).in(SINGLETON);
        };
        return List.of(module);
    }

    static final class InstallerWithBuiltIns
            implements PluginInstaller
    {
        private final PluginManager plugins;

        @Inject
        InstallerWithBuiltIns(PluginManager plugins)
        {
            this.plugins = plugins;
        }

        @Override
        public void loadPlugins()
        {
            plugins.installPlugin(new TpchPlugin());
            plugins.installPlugin(new IcebergPlugin());
            plugins.loadPlugins();
        }

        @Override
        public void installPlugin(Plugin plugin)
        {
            plugins.installPlugin(plugin);
        }
    }
}
