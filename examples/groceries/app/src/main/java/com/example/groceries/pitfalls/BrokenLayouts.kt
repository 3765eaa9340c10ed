package com.example.groceries.pitfalls

import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.absolutePadding
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.height
import androidx.compose.foundation.layout.heightIn
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.verticalScroll
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Call
import androidx.compose.material3.Button
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.unit.dp

/** It fits the developer's phone, so nobody made it scroll. */
@Composable
fun Summary(fixed: Boolean) {
    Column(if (fixed) Modifier.verticalScroll(rememberScrollState()) else Modifier) {
        for (item in listOf("Apples", "Bread", "Butter", "Cheese", "Eggs", "Flour", "Milk", "Rice", "Salt", "Tea")) {
            Text(item, Modifier.padding(16.dp))
        }
        Button({}, Modifier.padding(horizontal = 16.dp)) { Text("Continue") }
    }
}

/** A height in dp around text in sp. */
@Composable
fun Banner(fixed: Boolean) {
    val height = if (fixed) Modifier.heightIn(min = 56.dp) else Modifier.height(56.dp)
    Box(Modifier.padding(16.dp).then(height)) { Text("Free delivery on every order this week") }
}

/** A box where a row belongs. */
@Composable
fun Total(fixed: Boolean) {
    val line = Modifier.fillMaxWidth().padding(16.dp)
    if (fixed) {
        Row(line) {
            Text("Total with delivery", Modifier.weight(1f))
            Text("1,249.50 EUR")
        }
    } else {
        Box(line) {
            Text("Total with delivery")
            Text("1,249.50 EUR", Modifier.align(Alignment.TopEnd))
        }
    }
}

/** A colour that is not the theme's. */
@Composable
fun Notice(fixed: Boolean) {
    Text("Prices include tax", Modifier.padding(16.dp), color = if (fixed) Color.Unspecified else Color(0xFF212121))
}

/** Room for the button on the left, where it should be at the start. */
@Composable
fun Contact(fixed: Boolean) {
    Box(Modifier.fillMaxWidth().padding(16.dp), contentAlignment = Alignment.CenterStart) {
        IconButton({}) { Icon(Icons.Default.Call, "Call") }
        Text("Mill Road shop", if (fixed) Modifier.padding(start = 56.dp) else Modifier.absolutePadding(left = 56.dp))
    }
}
