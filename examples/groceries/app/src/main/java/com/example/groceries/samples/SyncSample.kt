package com.example.groceries.samples

import android.content.Context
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

/** Periodic work with constraints. */
@Composable
fun SyncSample() {
    val work = WorkManager.getInstance(LocalContext.current)
    val scheduled by remember { work.getWorkInfosForUniqueWorkFlow("sync") }.collectAsStateWithLifecycle(emptyList())
    Column(Modifier.padding(16.dp)) {
        Text(if (scheduled.isEmpty()) "Not scheduled" else "Scheduled")
        Button(onClick = {
            val request = PeriodicWorkRequestBuilder<SyncWorker>(Duration.ofDays(1))
                .setConstraints(Constraints(NetworkType.UNMETERED, requiresCharging = true))
                .build()
            work.enqueueUniquePeriodicWork("sync", ExistingPeriodicWorkPolicy.KEEP, request)
        }) { Text("Sync every night") }
    }
}
