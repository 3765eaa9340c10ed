package com.example.groceries.pitfalls

import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.LazyListState
import androidx.compose.foundation.lazy.rememberLazyListState
import androidx.compose.foundation.selection.selectable
import androidx.compose.foundation.selection.toggleable
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Button
import androidx.compose.material3.Checkbox
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.RadioButton
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.MutableState
import androidx.compose.runtime.collectAsState
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.produceState
import androidx.compose.runtime.remember
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.unit.dp
import androidx.lifecycle.SavedStateHandle
import androidx.lifecycle.ViewModel
import androidx.lifecycle.viewmodel.compose.viewModel
import com.example.groceries.ui.Page
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.MutableStateFlow

/** The mistake is `remember`, which ends with the activity. */
@Composable
private fun <T> state(fixed: Boolean, initial: T): MutableState<T> =
    if (fixed) rememberSaveable { mutableStateOf(initial) } else remember { mutableStateOf(initial) }

@Composable
fun Draft(fixed: Boolean) {
    var title by state(fixed, "")
    var body by rememberSaveable { mutableStateOf("") }
    Column(Modifier.padding(16.dp)) {
        OutlinedTextField(title, { title = it }, label = { Text("Title") })
        OutlinedTextField(body, { body = it }, label = { Text("Body") })
    }
}

@Composable
fun Terms(fixed: Boolean) {
    var agreed by state(fixed, false)
    Row(Modifier.toggleable(agreed, role = Role.Checkbox) { agreed = it }.padding(16.dp)) {
        Checkbox(agreed, onCheckedChange = null)
        Text("I agree")
    }
}

/** Only the count is state. The tip changes every four seconds, and the voucher with each new activity. */
@Composable
fun Portions(fixed: Boolean) {
    var count by state(fixed, 1)
    val voucher = remember { ('A'..'Z').shuffled().take(5).joinToString("") }
    val tip by produceState(0) {
        while (true) {
            delay(4000)
            value++
        }
    }
    Column(Modifier.padding(16.dp)) {
        Text("Portions: $count")
        Button({ count++ }) { Text("One more") }
        Text("Voucher $voucher")
        Text(listOf("Shop with a list", "Buy in season", "Freeze the rest", "Bring a bag", "Compare prices")[tip % 5])
    }
}

class DeliveryModel(handle: SavedStateHandle) : ViewModel() {
    /** The mistake: a view model outlives a rotation, but not its process. */
    val inMemory = MutableStateFlow("Morning")
    val saved = handle.getMutableStateFlow("slot", "Morning")
}

@Composable
fun Delivery(fixed: Boolean, model: DeliveryModel = viewModel()) {
    val slot = if (fixed) model.saved else model.inMemory
    val chosen by slot.collectAsState()
    Column {
        for (name in listOf("Morning", "Noon", "Evening")) {
            Row(Modifier.selectable(name == chosen, role = Role.RadioButton) { slot.value = name }.padding(16.dp)) {
                RadioButton(name == chosen, onClick = null)
                Text(name)
            }
        }
    }
}

@Composable
fun Help(fixed: Boolean) {
    var isOpen by state(fixed, false)
    Button({ isOpen = true }, Modifier.padding(16.dp)) { Text("Opening hours") }
    if (isOpen) {
        AlertDialog(
            onDismissRequest = { isOpen = false },
            title = { Text("We are open") },
            text = { Text("Every day from eight to eight.") },
            confirmButton = { TextButton({ isOpen = false }) { Text("Close") } },
        )
    }
}

@Composable
fun Catalog(fixed: Boolean) {
    LazyColumn(state = if (fixed) rememberLazyListState() else remember { LazyListState() }) {
        items(100) { Text("Product ${it + 1}", Modifier.fillMaxWidth().padding(16.dp)) }
    }
}

@Composable
fun Wizard(fixed: Boolean) {
    var hasBegun by state(fixed, false)
    if (hasBegun) {
        Page("Your shop", onBack = { hasBegun = false }) { Text("The nearest is on Mill Road.", Modifier.padding(16.dp)) }
    } else {
        Page("Welcome") { Button({ hasBegun = true }, Modifier.padding(16.dp)) { Text("Find a shop") } }
    }
}
