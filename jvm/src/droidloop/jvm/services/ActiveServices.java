package droidloop.jvm.services;

import android.app.ActivityManager;
import android.app.IServiceConnection;
import android.app.ServiceStartArgs;
import android.content.ComponentName;
import android.content.Context;
import android.content.Intent;
import android.content.pm.PackageManager;
import android.content.pm.ParceledListSlice;
import android.content.pm.ResolveInfo;
import android.content.pm.ServiceInfo;
import android.content.res.CompatibilityInfo;
import android.os.Binder;
import android.os.IBinder;
import android.os.Process;
import android.os.RemoteException;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The app's services. One runs while it is started, or while a client is bound with BIND_AUTO_CREATE. */
public final class ActiveServices {
    private static final int STATE = ActivityManager.PROCESS_STATE_TOP;

    private record Client(IServiceConnection connection, boolean creates) {}

    /** The clients that bound with equal intents share one binder. */
    private static final class Binding {
        final List<Client> clients = new ArrayList<>();
        boolean requested;
        boolean published;
        IBinder binder;
    }

    private static final class Service extends Binder {
        final Map<Intent.FilterComparison, Binding> bindings = new HashMap<>();
        ServiceInfo info;
        boolean running;
        boolean started;
        int lastStart;
    }

    private final Map<ComponentName, Service> services = new HashMap<>();

    Object startService(Call call) {
        return start(call.first(Intent.class));
    }

    synchronized ComponentName start(Intent intent) {
        Service service = resolve(intent);
        if (service == null) {
            return null;
        }
        service.started = true;
        Hidden.run(() -> {
            update(service);
            var arguments = List.of(new ServiceStartArgs(false, ++service.lastStart, 0, Binders.copy(intent)));
            AppProcess.client().scheduleServiceArgs(service, new ParceledListSlice<>(arguments));
        });
        return service.info.getComponentName();
    }

    synchronized int stopService(Call call) throws RemoteException {
        Service service = resolve(call.first(Intent.class));
        if (service == null || !service.running) {
            return 0;
        }
        service.started = false;
        update(service);
        return 1;
    }

    /** {@code stopSelf} with an id has no effect once a later start has come. */
    synchronized boolean stopServiceToken(Call call) throws RemoteException {
        Service service = call.at(1);
        int start = call.at(2);
        if (start >= 0 && start != service.lastStart) {
            return false;
        }
        service.started = false;
        update(service);
        return true;
    }

    synchronized int bindServiceInstance(Call call) throws RemoteException {
        Intent intent = call.first(Intent.class);
        Service service = resolve(intent);
        if (service == null) {
            return 0;
        }
        Binding binding = service.bindings.computeIfAbsent(
                new Intent.FilterComparison(Binders.copy(intent)), key -> new Binding());
        Client client = new Client(
                call.first(IServiceConnection.class), (call.first(long.class) & Context.BIND_AUTO_CREATE) != 0);
        binding.clients.add(client);
        if (binding.published) {
            client.connection.connected(service.info.getComponentName(), binding.binder, false);
        }
        update(service);
        return 1;
    }

    synchronized void publishService(Call call) throws RemoteException {
        Service service = call.at(0);
        Binding binding = service.bindings.get(new Intent.FilterComparison(call.at(1)));
        if (binding != null && binding.requested) {
            binding.published = true;
            binding.binder = call.at(2);
            for (Client client : binding.clients) {
                client.connection.connected(service.info.getComponentName(), binding.binder, false);
            }
        }
    }

    synchronized boolean unbindService(Call call) throws RemoteException {
        for (Service service : List.copyOf(services.values())) {
            for (var entry : service.bindings.entrySet()) {
                Binding binding = entry.getValue();
                if (binding.clients.removeIf(client -> client.connection == call.at(0))
                        && binding.clients.isEmpty()
                        && binding.requested) {
                    AppProcess.client()
                            .scheduleUnbindService(service, entry.getKey().getIntent());
                }
            }
            update(service);
        }
        return true;
    }

    synchronized Object getServices(Call call) {
        List<ActivityManager.RunningServiceInfo> running = new ArrayList<>();
        services.forEach((name, service) -> {
            var info = new ActivityManager.RunningServiceInfo();
            info.service = name;
            info.started = service.started;
            info.process = AppProcess.packageName;
            info.pid = Process.myPid();
            if (service.running) {
                running.add(info);
            }
        });
        return running;
    }

    private void update(Service service) throws RemoteException {
        boolean needed = service.started
                || service.bindings.values().stream()
                        .flatMap(binding -> binding.clients.stream())
                        .anyMatch(Client::creates);
        if (needed && !service.running) {
            AppProcess.client()
                    .scheduleCreateService(service, service.info, CompatibilityInfo.DEFAULT_COMPATIBILITY_INFO, STATE);
        }
        for (var entry : service.bindings.entrySet()) {
            Binding binding = entry.getValue();
            if (needed && !binding.requested && !binding.clients.isEmpty()) {
                binding.requested = true;
                AppProcess.client().scheduleBindService(service, entry.getKey().getIntent(), false, STATE, 0);
            } else if (!needed && binding.requested) {
                binding.requested = binding.published = false;
                for (Client client : binding.clients) {
                    client.connection.connected(service.info.getComponentName(), null, true);
                }
            }
        }
        if (!needed && service.running) {
            service.lastStart = 0;
            AppProcess.client().scheduleStopService(service);
        }
        service.running = needed;
    }

    private Service resolve(Intent intent) {
        ResolveInfo found = PackageService.manager().resolveService(intent, PackageManager.GET_META_DATA);
        if (found == null || found.serviceInfo == null) {
            return null;
        }
        Service service = services.computeIfAbsent(found.serviceInfo.getComponentName(), name -> new Service());
        service.info = found.serviceInfo;
        return service;
    }
}
