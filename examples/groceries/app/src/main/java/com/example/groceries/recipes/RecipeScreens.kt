package com.example.groceries.recipes

import android.util.Log
import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.foundation.selection.toggleable
import androidx.compose.material3.AlertDialog
import androidx.compose.material3.Button
import androidx.compose.material3.DropdownMenu
import androidx.compose.material3.DropdownMenuItem
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Switch
import androidx.compose.material3.Text
import androidx.compose.material3.TextButton
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.saveable.rememberSaveable
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.unit.dp

private val recipes = listOf("Bean", "Carrot", "Fish", "Leek", "Lentil", "Onion", "Pea", "Potato")
    .flatMap { listOf("$it soup", "$it pie", "$it salad", "$it stew") }
private val method = listOf("Chop everything.", "Simmer until soft.")
private val ratings = emptyList<Int>()

@Composable
fun Links(go: (String) -> Unit, vararg titles: String) {
    for (title in titles) Button({ go(title) }) { Text(title) }
}

@Composable
fun Home(go: (String) -> Unit, openTools: () -> Unit) {
    Links(go, "Browse", "Plan", "Diet", "About")
    Button(openTools) { Text("Kitchen tools") }
    TextButton({ Log.w("Recipes", "Deleted every recipe") }) { Text("Delete my recipes") }
}

@Composable
fun Browse(open: (String) -> Unit) {
    var reversed by rememberSaveable { mutableStateOf(false) }
    TextButton({ reversed = !reversed }) { Text("Reverse") }
    LazyColumn {
        items(if (reversed) recipes.reversed() else recipes) {
            Text(it, Modifier.fillMaxWidth().clickable { open(it) }.padding(16.dp))
        }
    }
}

@Composable
fun Recipe(go: (String) -> Unit) {
    Choice("Favourite")
    Links(go, "Ingredients", "Method", "Reviews")
    TextButton({ Log.w("Recipes", "Sent a recipe") }) { Text("Send to a friend") }
}

@Composable
fun Ingredients() {
    var servings by rememberSaveable { mutableIntStateOf(2) }
    Text("${servings * 150} g of vegetables")
    Button({ servings++ }) { Text("More") }
    Button({ servings = maxOf(1, servings - 1) }) { Text("Fewer") }
}

@Composable
fun Method() {
    var step by rememberSaveable { mutableIntStateOf(0) }
    Text("How to make it")
    Text(method[step])
    Button({ if (step > 0) step-- }) { Text("Previous") }
    Button({ if (step < method.size) step++ }) { Text("Next") }
}

@Composable
fun Reviews() {
    var summary by rememberSaveable { mutableStateOf("No reviews yet") }
    Text(summary)
    Button({ summary = "${ratings.size} reviews" }) { Text("Count") }
    Button({ summary = "${ratings.max()} stars" }) { Text("Best") }
}

@Composable
fun Plan() {
    var name by rememberSaveable { mutableStateOf("This week") }
    var days by rememberSaveable { mutableIntStateOf(5) }
    var hasMenu by rememberSaveable { mutableStateOf(false) }
    var isRenaming by rememberSaveable { mutableStateOf(false) }
    Text("$name: $days days")
    Box {
        Button({ hasMenu = true }) { Text("Options") }
        DropdownMenu(hasMenu, { hasMenu = false }) {
            DropdownMenuItem({ Text("Weekdays") }, { hasMenu = false; days = 5 })
            DropdownMenuItem({ Text("Whole week") }, { hasMenu = false; days = 7 })
            DropdownMenuItem({ Text("Rename") }, { hasMenu = false; isRenaming = true })
        }
    }
    if (isRenaming) {
        var typed by rememberSaveable { mutableStateOf("") }
        AlertDialog(
            onDismissRequest = { isRenaming = false },
            title = { Text("Name the plan") },
            text = { OutlinedTextField(typed, { typed = it }, label = { Text("Name") }) },
            dismissButton = { TextButton({ isRenaming = false }) { Text("Cancel") } },
            confirmButton = {
                TextButton({
                    if (typed.isNotEmpty()) name = typed.substring(0, 30)
                    isRenaming = false
                }) { Text("OK") }
            },
        )
    }
}

@Composable
fun Diet() {
    for (name in listOf("Vegetarian", "No nuts", "No gluten")) Choice(name)
}

@Composable
private fun Choice(name: String) {
    var isOn by rememberSaveable { mutableStateOf(false) }
    Row(Modifier.fillMaxWidth().toggleable(isOn, role = Role.Switch) { isOn = it }.padding(vertical = 8.dp)) {
        Text(name, Modifier.weight(1f))
        Switch(isOn, onCheckedChange = null)
    }
}
