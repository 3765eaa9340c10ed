package com.example.groceries.samples

import androidx.compose.foundation.clickable
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.PaddingValues
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.lazy.LazyColumn
import androidx.compose.foundation.lazy.items
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Add
import androidx.compose.material.icons.filled.Delete
import androidx.compose.material.icons.filled.Home
import androidx.compose.material.icons.filled.Star
import androidx.compose.material3.FloatingActionButton
import androidx.compose.material3.Icon
import androidx.compose.material3.IconButton
import androidx.compose.material3.ListItem
import androidx.compose.material3.NavigationBar
import androidx.compose.material3.NavigationBarItem
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.remember
import androidx.compose.runtime.toMutableStateList
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp

/** A list that runs edge to edge, under a floating button and a bar. */
@Composable
fun ReceiptsSample() {
    val receipts = remember { (1..30).map { "Receipt $it" }.toMutableStateList() }
    Box {
        LazyColumn(contentPadding = PaddingValues(bottom = 168.dp)) {
            items(receipts) { receipt ->
                ListItem(
                    headlineContent = { Text(receipt) },
                    modifier = Modifier.clickable { logUse(receipt) },
                    trailingContent = {
                        IconButton({ logUse("Delete $receipt"); receipts.remove(receipt) }) {
                            Icon(Icons.Default.Delete, "Delete")
                        }
                    },
                )
            }
        }
        FloatingActionButton({ logUse("Scan") }, Modifier.align(Alignment.BottomEnd).padding(end = 16.dp, bottom = 96.dp)) {
            Icon(Icons.Default.Add, "Scan")
        }
        NavigationBar(Modifier.align(Alignment.BottomCenter)) {
            NavigationBarItem(true, { logUse("All") }, { Icon(Icons.Default.Home, null) }, label = { Text("All") })
            NavigationBarItem(false, { logUse("Starred") }, { Icon(Icons.Default.Star, null) }, label = { Text("Starred") })
        }
    }
}
