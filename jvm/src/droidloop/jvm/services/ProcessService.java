package droidloop.jvm.services;

import android.app.ActivityManager;
import android.app.RemoteServiceException.CrashedByAdbException;
import android.os.Bundle;
import android.os.Process;
import android.os.RemoteCallback;
import android.os.RemoteException;
import droidloop.jvm.AppProcess;
import java.util.ArrayList;
import java.util.List;
import org.json.JSONObject;

/** What the activity manager tells an app about its process and its user. */
final class ProcessService {
    static void induceCrash(JSONObject message) throws RemoteException {
        AppProcess.client().scheduleCrash("shell-induced crash", CrashedByAdbException.TYPE_ID, null);
    }

    Object getRunningAppProcesses(Call call) {
        var process = new ActivityManager.RunningAppProcessInfo(
                AppProcess.packageName, Process.myPid(), new String[] {AppProcess.packageName});
        describe(process);
        return new ArrayList<>(List.of(process));
    }

    void getMyMemoryState(Call call) {
        describe(call.at(0));
    }

    /** The heap is all the memory that the app can have. */
    void getMemoryInfo(Call call) {
        ActivityManager.MemoryInfo memory = call.at(0);
        Runtime runtime = Runtime.getRuntime();
        memory.totalMem = runtime.maxMemory();
        memory.availMem = runtime.maxMemory() - runtime.totalMemory() + runtime.freeMemory();
    }

    /** The resolver asks this only of providers that are not the app's. */
    void getMimeTypeFilterAsync(Call call) {
        call.first(RemoteCallback.class).sendResult(Bundle.EMPTY);
    }

    boolean isUserUnlockingOrUnlocked(Call call) {
        return true;
    }

    Object getConfiguration(Call call) {
        return SystemServer.DISPLAY.configuration();
    }

    private static void describe(ActivityManager.RunningAppProcessInfo process) {
        process.uid = Process.myUid();
        process.importance = SystemServer.TASKS.isShown()
                ? ActivityManager.RunningAppProcessInfo.IMPORTANCE_FOREGROUND
                : ActivityManager.RunningAppProcessInfo.IMPORTANCE_CACHED;
    }
}
