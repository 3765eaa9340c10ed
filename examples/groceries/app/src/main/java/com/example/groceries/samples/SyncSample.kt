package com.example.groceries.samples

import android.app.Notification
import android.app.NotificationChannel
import android.app.NotificationManager
import android.app.PendingIntent
import android.content.Context
import android.content.Intent
import android.util.Log
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.padding
import androidx.compose.material3.Button
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.remember
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.unit.dp
import androidx.core.net.toUri
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import androidx.work.Constraints
import androidx.work.CoroutineWorker
import androidx.work.ExistingPeriodicWorkPolicy
import androidx.work.NetworkType
import androidx.work.PeriodicWorkRequestBuilder
import androidx.work.WorkManager
import androidx.work.WorkerParameters
import java.time.Duration

class SyncWorker(context: Context, parameters: WorkerParameters) : CoroutineWorker(context, parameters) {
    override suspend fun doWork(): Result {
        Log.i("Groceries", "Synced")
        return Result.success()
    }
}

private fun remind(context: Context) {
    val manager = context.getSystemService(NotificationManager::class.java)
    manager.createNotificationChannel(NotificationChannel("reminders", "Reminders", NotificationManager.IMPORTANCE_DEFAULT))
    val item = Intent(Intent.ACTION_VIEW, "groceries://item/3".toUri()).setPackage(context.packageName)
    val notification = Notification.Builder(context, "reminders")
        .setSmallIcon(android.R.drawable.ic_popup_reminder)
        .setContentTitle("Buy butter")
        .setContentIntent(PendingIntent.getActivity(context, 0, item, PendingIntent.FLAG_IMMUTABLE))
        .setAutoCancel(true)
    manager.notify(1, notification.build())
}

/** Periodic work with constraints, and a notification. */
@Composable
fun SyncSample() {
    val context = LocalContext.current
    val work = WorkManager.getInstance(context)
    val scheduled by remember { work.getWorkInfosForUniqueWorkFlow("sync") }.collectAsStateWithLifecycle(emptyList())
    Column(Modifier.padding(16.dp)) {
        Text(if (scheduled.isEmpty()) "Not scheduled" else "Scheduled")
        Button(onClick = {
            val request = PeriodicWorkRequestBuilder<SyncWorker>(Duration.ofDays(1))
                .setConstraints(Constraints(NetworkType.UNMETERED, requiresCharging = true))
                .build()
            work.enqueueUniquePeriodicWork("sync", ExistingPeriodicWorkPolicy.KEEP, request)
        }) { Text("Sync every night") }
        Button(onClick = { remind(context) }) { Text("Remind me") }
    }
}
