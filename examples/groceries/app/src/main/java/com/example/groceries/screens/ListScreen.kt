package com.example.groceries.screens

import android.widget.Toast
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Add
import androidx.compose.material.icons.filled.Menu
import androidx.compose.material.icons.filled.MoreVert
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Button
import androidx.compose.material3.DropdownMenu
import androidx.compose.material3.DropdownMenuItem
import androidx.compose.material3.ExperimentalMaterial3Api
import androidx.compose.material3.FilterChip
import androidx.compose.material3.FloatingActionButton
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.ModalBottomSheet
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Scaffold
import androidx.compose.material3.SnackbarDuration
import androidx.compose.material3.SnackbarHost
import androidx.compose.material3.SnackbarHostState
import androidx.compose.material3.SnackbarResult
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.material3.TopAppBar
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.rememberCoroutineScope
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.unit.dp
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import com.example.groceries.GroceriesViewModel
import com.example.groceries.data.Item
import com.example.groceries.data.backUp
import com.example.groceries.data.budgetPerItem
import com.example.groceries.data.summary
import com.example.groceries.ui.ItemRow
import kotlinx.coroutines.launch

@OptIn(ExperimentalMaterial3Api::class)
@Composable
fun ListScreen(model: GroceriesViewModel, onOpenDrawer: () -> Unit, onOpenItem: (Item) -> Unit) {
    val items = model.items.collectAsStateWithLifecycle().value.orEmpty()
    val snackbar = remember { SnackbarHostState() }
    val scope = rememberCoroutineScope()
    var adding by rememberSaveable { mutableStateOf(false) }
    var hideBought by rememberSaveable { mutableStateOf(false) }

    fun delete(item: Item) = scope.launch {
        model.delete(item)
        snackbar.currentSnackbarData?.dismiss()
        val result = snackbar.showSnackbar("Deleted ${item.name}", "Undo", duration = SnackbarDuration.Long)
        if (result == SnackbarResult.ActionPerformed) model.save(item)
    }

    Scaffold(
        topBar = {
            TopAppBar(
                title = { Text("Groceries") },
                navigationIcon = { IconButton(onOpenDrawer) { Icon(Icons.Default.Menu, "Open drawer") } },
                actions = { ListMenu(model, items) },
            )
        },
        floatingActionButton = { FloatingActionButton({ adding = true }) { Icon(Icons.Default.Add, "Add item") } },
        snackbarHost = { SnackbarHost(snackbar) },
    ) { padding ->
        Column(Modifier.padding(padding)) {
            Row(Modifier.fillMaxWidth().padding(horizontal = 16.dp), Arrangement.SpaceBetween, Alignment.CenterVertically) {
                Text(summary(items))
                FilterChip(hideBought, onClick = { hideBought = !hideBought }, label = { Text("Hide bought") })
            }
            LazyColumn {
                items(items.filterNot { hideBought && it.bought }, key = { it.id }) { item ->
                    ItemRow(
                        name = item.name,
                        bought = item.bought,
                        onBoughtChange = { model.save(item.copy(bought = it)) },
                        onClick = { onOpenItem(item) },
                        onDelete = { delete(item) },
                    )
                }
            }
        }
    }

    if (adding) {
        ModalBottomSheet(onDismissRequest = { adding = false }) {
            NewItemForm { name ->
                model.save(Item(name = name))
                adding = false
            }
        }
    }
}

@Composable
private fun NewItemForm(onAdd: (String) -> Unit) {
    var name by rememberSaveable { mutableStateOf("") }
    Column(Modifier.padding(24.dp), Arrangement.spacedBy(16.dp)) {
        OutlinedTextField(name, { name = it }, Modifier.fillMaxWidth(), label = { Text("Name") }, singleLine = true)
        Button(onClick = { onAdd(name.trim()) }, enabled = name.isNotBlank()) { Text("Add") }
    }
}

@Composable
private fun ListMenu(model: GroceriesViewModel, items: List<Item>) {
    val context = LocalContext.current
    var open by remember { mutableStateOf(false) }
    var confirming by rememberSaveable { mutableStateOf(false) }

    fun toast(text: String) = Toast.makeText(context, text, Toast.LENGTH_SHORT).show()

    IconButton({ open = true }) { Icon(Icons.Default.MoreVert, "More options") }
    DropdownMenu(open, onDismissRequest = { open = false }) {
        DropdownMenuItem(text = { Text("Split budget") }, onClick = {
            open = false
            toast("${budgetPerItem(model.settings.value.budget, items)} for each item")
        })
        DropdownMenuItem(text = { Text("Back up") }, onClick = {
            open = false
            backUp(items)
            toast("Backed up")
        })
        DropdownMenuItem(text = { Text("Clear list") }, onClick = {
            open = false
            confirming = true
        })
    }

    if (confirming) {
        AlertDialog(
            onDismissRequest = { confirming = false },
            title = { Text("Clear the list?") },
            text = { Text("This cannot be undone.") },
            dismissButton = { TextButton({ confirming = false }) { Text("Cancel") } },
            confirmButton = {
                TextButton(onClick = {
                    model.clear()
                    confirming = false
                }) { Text("Clear") }
            },
        )
    }
}
