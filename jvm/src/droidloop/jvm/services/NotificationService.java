package droidloop.jvm.services;

import android.app.ITransientNotification;
import android.app.ITransientNotificationCallback;
import android.os.Binder;
import android.os.RemoteException;
import android.view.accessibility.AccessibilityEvent;
import android.widget.Toast;
import droidloop.jvm.AppProcess;
import droidloop.jvm.Hidden;

/** Toasts. The system draws one that is only text, so here it is an accessibility event and no window. */
final class NotificationService {
    private static final long SHORT_MS = 2000;
    private static final long LONG_MS = 3500;

    boolean enqueueTextToast(Call call) throws RemoteException {
        AccessibilityEvent event = new AccessibilityEvent(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
        event.setClassName(Toast.class.getName());
        event.setPackageName(AppProcess.packageName);
        event.getText().add(call.first(CharSequence.class));
        SystemServer.ACCESSIBILITY.send(event);
        ITransientNotificationCallback callback = call.first(ITransientNotificationCallback.class);
        if (callback != null) {
            callback.onToastShown();
            afterToast(call, callback::onToastHidden);
        }
        return true;
    }

    boolean enqueueToast(Call call) throws RemoteException {
        ITransientNotification toast = call.first(ITransientNotification.class);
        toast.show(new Binder());
        afterToast(call, toast::hide);
        return true;
    }

    private static void afterToast(Call call, Hidden.Step step) {
        AppProcess.MAIN.postDelayed(
                () -> Hidden.run(step), call.first(int.class) == Toast.LENGTH_LONG ? LONG_MS : SHORT_MS);
    }
}
