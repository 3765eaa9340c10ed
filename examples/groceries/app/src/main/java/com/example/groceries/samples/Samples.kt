package com.example.groceries.samples

import androidx.compose.runtime.Composable

/** Screens that each show one kind of UI. The drawer lists them, and `groceries://sample/Counter` opens one. */
val samples = mapOf<String, @Composable () -> Unit>(
    "Controls" to { ControlsSample() },
    "Counter" to { CounterSample() },
    "Fields" to { FieldsSample() },
    "StateFields" to { StateFieldsSample() },
    "ViewFields" to { ViewFieldsSample() },
    "CodesAndSliders" to { CodesAndSlidersSample() },
    "Motion" to { MotionSample() },
    "Orders" to { OrdersSample() },
    "Receipts" to { ReceiptsSample() },
    "Sync" to { SyncSample() },
)
