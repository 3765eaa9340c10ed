package com.example.groceries.samples

import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.padding
import androidx.compose.material3.Button
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp

/** One record after another in the same views. */
@Composable
fun OrdersSample() {
    var number by rememberSaveable { mutableIntStateOf(1041) }
    Column(Modifier.padding(16.dp)) {
        Text("Order $number")
        Button(onClick = { logUse("Next"); number++ }) { Text("Next") }
        Button(onClick = { logUse("Delete $number"); number++ }) { Text("Delete") }
    }
}
