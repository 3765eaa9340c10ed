package com.example.groceries.screens

import android.content.Intent
import android.widget.Toast
import androidx.activity.compose.rememberLauncherForActivityResult
import androidx.activity.result.contract.ActivityResultContracts.StartActivityForResult
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.Button
import androidx.compose.material3.OutlinedButton
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.unit.dp
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import com.example.groceries.AisleActivity
import com.example.groceries.GroceriesViewModel
import com.example.groceries.data.Item
import com.example.groceries.ui.Page

@Composable
fun DetailScreen(model: GroceriesViewModel, id: Long, onBack: () -> Unit) {
    val items by model.items.collectAsStateWithLifecycle()
    val item = items?.find { it.id == id }
    Page(item?.name.orEmpty(), onBack) {
        if (item != null) {
            ItemForm(item, onSave = { model.save(it) })
        } else if (items != null) {
            Text("No such item", Modifier.padding(16.dp))
        }
    }
}

@Composable
private fun ItemForm(item: Item, onSave: (Item) -> Unit) {
    val context = LocalContext.current
    var note by remember { mutableStateOf(item.note) } // Planted bug: a rotation loses what was typed.
    val chooseAisle = rememberLauncherForActivityResult(StartActivityForResult()) { result ->
        result.data?.getStringExtra(AisleActivity.EXTRA_AISLE)?.let { onSave(item.copy(aisle = it)) }
    }

    Column(Modifier.verticalScroll(rememberScrollState()).padding(16.dp), Arrangement.spacedBy(16.dp)) {
        Text("Aisle: ${item.aisle ?: "none"}")
        OutlinedButton({ chooseAisle.launch(Intent(context, AisleActivity::class.java)) }) { Text("Choose aisle") }
        OutlinedTextField(note, { note = it }, Modifier.fillMaxWidth(), label = { Text("Note") })
        Button(onClick = {
            onSave(item.copy(note = note))
            Toast.makeText(context, "Note saved", Toast.LENGTH_SHORT).show()
        }) { Text("Save") }
    }
}
