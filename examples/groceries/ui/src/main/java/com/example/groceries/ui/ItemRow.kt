package com.example.groceries.ui

import android.content.res.Configuration.UI_MODE_NIGHT_YES
import androidx.compose.foundation.clickable
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Delete
import androidx.compose.material3.Checkbox
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.ListItem
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.tooling.preview.Preview

@Composable
fun ItemRow(name: String, bought: Boolean, onBoughtChange: (Boolean) -> Unit, onClick: () -> Unit, onDelete: () -> Unit) {
    ListItem(
        modifier = Modifier.clickable(onClick = onClick),
        leadingContent = { Checkbox(bought, onBoughtChange) },
        headlineContent = { Text(name) },
        trailingContent = { IconButton(onDelete) { Icon(Icons.Default.Delete, "Delete") } },
    )
}

@Preview(name = "Light")
@Preview(name = "Dark", uiMode = UI_MODE_NIGHT_YES)
annotation class ThemePreviews

@ThemePreviews
@Composable
private fun ItemRowPreview() {
    GroceriesTheme { ItemRow("Milk", bought = true, onBoughtChange = {}, onClick = {}, onDelete = {}) }
}
