package com.example.groceries.samples

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.text.BasicTextField
import androidx.compose.foundation.text.KeyboardActions
import androidx.compose.foundation.text.KeyboardOptions
import androidx.compose.foundation.text.input.rememberTextFieldState
import androidx.compose.material3.DockedSearchBar
import androidx.compose.material3.DropdownMenuItem
import androidx.compose.material3.ExperimentalMaterial3Api
import androidx.compose.material3.ExposedDropdownMenuAnchorType
import androidx.compose.material3.ExposedDropdownMenuBox
import androidx.compose.material3.OutlinedSecureTextField
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.SearchBarDefaults
import androidx.compose.material3.SecureTextField
import androidx.compose.material3.Text
import androidx.compose.material3.TextField
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableIntStateOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.text.input.ImeAction
import androidx.compose.ui.text.input.PasswordVisualTransformation
import androidx.compose.ui.unit.dp

/** Material 3's text fields that take a value and a callback. */
@Composable
fun FieldsSample() = Form {
    Remembered { text, set -> TextField(text, set, label = { Text("Filled") }) }
    Remembered { text, set ->
        OutlinedTextField(text, set, label = { Text("Outlined") }, placeholder = { Text("Such as milk") })
    }
    Remembered { text, set -> OutlinedTextField(text, set, placeholder = { Text("Placeholder only") }) }
    Remembered { text, set ->
        OutlinedTextField(
            text,
            set,
            label = { Text("Decorated") },
            prefix = { Text("€") },
            suffix = { Text("each") },
            supportingText = { Text("${text.length} of 40") },
            isError = text.length > 40,
        )
    }
    Remembered { text, set ->
        TextField(text, set, label = { Text("Masked") }, visualTransformation = PasswordVisualTransformation())
    }
    Remembered { text, set ->
        BasicTextField(text, set, Modifier.fillMaxWidth().padding(8.dp), decorationBox = { content ->
            if (text.isEmpty()) Text("Basic")
            content()
        })
    }
    var sent by remember { mutableIntStateOf(0) }
    Remembered { text, set ->
        TextField(
            text,
            set,
            label = { Text("Message") },
            minLines = 2,
            keyboardOptions = KeyboardOptions(imeAction = ImeAction.Send),
            keyboardActions = KeyboardActions(onSend = { sent++ }),
        )
    }
    Text("Sent $sent")
}

/** Those that keep their text in a state object, and those that open a list. */
@OptIn(ExperimentalMaterial3Api::class)
@Composable
fun StateFieldsSample() = Form {
    TextField(rememberTextFieldState(), label = { Text("Filled") })
    OutlinedTextField(rememberTextFieldState(), label = { Text("Outlined") }, placeholder = { Text("Such as milk") })
    SecureTextField(rememberTextFieldState(), label = { Text("Secure") })
    OutlinedSecureTextField(rememberTextFieldState(), label = { Text("Outlined secure") })
    var searching by remember { mutableStateOf(false) }
    Remembered { text, set ->
        DockedSearchBar(
            inputField = {
                SearchBarDefaults.InputField(
                    query = text,
                    onQueryChange = set,
                    onSearch = { searching = false },
                    expanded = searching,
                    onExpandedChange = { searching = it },
                    placeholder = { Text("Search items") },
                )
            },
            expanded = searching,
            onExpandedChange = { searching = it },
        ) { Text("No recent searches") }
    }
    var choosing by remember { mutableStateOf(false) }
    Remembered { text, set ->
        ExposedDropdownMenuBox(choosing, { choosing = it }) {
            val anchor = Modifier.menuAnchor(ExposedDropdownMenuAnchorType.PrimaryEditable)
            TextField(text, set, anchor, label = { Text("Unit") })
            ExposedDropdownMenu(choosing, { choosing = false }) {
                DropdownMenuItem({ Text("Kilogram") }, { set("Kilogram"); choosing = false })
            }
        }
    }
}

@Composable
internal fun Form(content: @Composable () -> Unit) {
    Column(Modifier.padding(horizontal = 16.dp), Arrangement.spacedBy(8.dp)) { content() }
}

@Composable
internal fun Remembered(field: @Composable (String, (String) -> Unit) -> Unit) {
    var text by remember { mutableStateOf("") }
    field(text) { text = it }
}
