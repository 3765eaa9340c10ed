package com.example.groceries.samples

import android.util.Log
import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.selection.selectable
import androidx.compose.foundation.selection.toggleable
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.AssistChip
import androidx.compose.material3.Checkbox
import androidx.compose.material3.ExperimentalMaterial3Api
import androidx.compose.material3.FilterChip
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.PrimaryTabRow
import androidx.compose.material3.RadioButton
import androidx.compose.material3.SegmentedButton
import androidx.compose.material3.SegmentedButtonDefaults
import androidx.compose.material3.SingleChoiceSegmentedButtonRow
import androidx.compose.material3.Slider
import androidx.compose.material3.Switch
import androidx.compose.material3.Tab
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableFloatStateOf
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.unit.dp

/** Material's controls for choosing. Each logs its name when it is used. */
@OptIn(ExperimentalMaterial3Api::class)
@Composable
fun ControlsSample() {
    Column(Modifier.verticalScroll(rememberScrollState()).padding(16.dp), Arrangement.spacedBy(8.dp)) {
        var tab by rememberSaveable { mutableIntStateOf(0) }
        PrimaryTabRow(tab) {
            listOf("Delivery", "Pickup").forEachIndexed { index, name ->
                Tab(tab == index, onClick = { logUse(name); tab = index }, text = { Text(name) })
            }
        }
        Row(horizontalArrangement = Arrangement.spacedBy(8.dp)) {
            var organic by rememberSaveable { mutableStateOf(false) }
            FilterChip(organic, onClick = { logUse("Organic"); organic = !organic }, label = { Text("Organic") })
            AssistChip(onClick = { logUse("Help") }, label = { Text("Help") })
        }
        var size by rememberSaveable { mutableIntStateOf(0) }
        SingleChoiceSegmentedButtonRow {
            listOf("Bag", "Box").forEachIndexed { index, name ->
                val shape = SegmentedButtonDefaults.itemShape(index, 2)
                SegmentedButton(size == index, { logUse(name); size = index }, shape) { Text(name) }
            }
        }
        var substitutes by rememberSaveable { mutableStateOf(true) }
        Row(
            Modifier.toggleable(substitutes, role = Role.Switch) { logUse("Allow substitutes"); substitutes = it },
            verticalAlignment = Alignment.CenterVertically,
        ) {
            Text("Allow substitutes", Modifier.weight(1f))
            Switch(substitutes, onCheckedChange = null)
        }
        var ring by rememberSaveable { mutableStateOf(false) }
        Row(verticalAlignment = Alignment.CenterVertically) {
            Column(Modifier.weight(1f)) {
                Text("Ring the bell")
                Text("Unless it is after nine")
            }
            Switch(ring, onCheckedChange = { logUse("Ring the bell"); ring = it })
        }
        var receipt by rememberSaveable { mutableStateOf(false) }
        Row(verticalAlignment = Alignment.CenterVertically) {
            Checkbox(receipt, onCheckedChange = { logUse("Paper receipt"); receipt = it })
            Text("Paper receipt")
        }
        var payment by rememberSaveable { mutableStateOf("Card") }
        for (name in listOf("Card", "Cash")) {
            Row(Modifier.fillMaxWidth().selectable(payment == name, role = Role.RadioButton) { logUse(name); payment = name }) {
                RadioButton(payment == name, onClick = null)
                Text(name, Modifier.padding(start = 8.dp))
            }
        }
        var tip by rememberSaveable { mutableFloatStateOf(2f) }
        Text("Tip")
        Slider(tip, onValueChange = { tip = it }, valueRange = 0f..10f)
        // The two usual ways to make a field open a picker.
        Box(Modifier.clickable { logUse("Day") }) {
            OutlinedTextField("Friday", {}, enabled = false, label = { Text("Day") })
        }
        OutlinedTextField("Noon", {}, Modifier.clickable { logUse("Time") }, enabled = false, label = { Text("Time") })
        OutlinedTextField("Main Street", {}, enabled = false, label = { Text("Shop") })
    }
}

internal fun logUse(control: String) {
    Log.i("Sample", "Used $control")
}
