package com.example.groceries.samples

import androidx.compose.foundation.border
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Box
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.size
import androidx.compose.foundation.layout.width
import androidx.compose.foundation.text.BasicTextField
import androidx.compose.material3.OutlinedTextField
import androidx.compose.material3.Slider
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableFloatStateOf
import androidx.compose.runtime.mutableStateListOf
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.draw.alpha
import androidx.compose.ui.focus.FocusDirection
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.platform.LocalFocusManager
import androidx.compose.ui.semantics.contentDescription
import androidx.compose.ui.semantics.semantics
import androidx.compose.ui.unit.dp

/** The three usual ways to ask for a one-time code, and two sliders. */
@Composable
fun CodesAndSlidersSample() = Form {
    var drawn by remember { mutableStateOf("") }
    BasicTextField(drawn, { drawn = it.take(4) }, described("Drawn code"), decorationBox = { Boxes(drawn, "Drawn") })

    var hidden by remember { mutableStateOf("") }
    Box {
        BasicTextField(hidden, { hidden = it.take(4) }, Modifier.size(1.dp).alpha(0f))
        Boxes(hidden, "Hidden")
    }

    val digits = remember { mutableStateListOf("", "", "", "") }
    val focus = LocalFocusManager.current
    Row(horizontalArrangement = Arrangement.spacedBy(8.dp)) {
        digits.forEachIndexed { index, digit ->
            val change = { text: String ->
                if (text.length <= 1) digits[index] = text
                if (text.length == 1 && index < digits.lastIndex) focus.moveFocus(FocusDirection.Next)
            }
            OutlinedTextField(digit, change, described("Digit ${index + 1}").width(56.dp))
        }
    }
    Text("Codes: $drawn/$hidden/${digits.joinToString("")}")

    var volume by remember { mutableFloatStateOf(0f) }
    var portions by remember { mutableFloatStateOf(1f) }
    var saved by remember { mutableStateOf("nothing") }
    Slider(volume, { volume = it }, described("Volume"), onValueChangeFinished = { saved = "volume $volume" })
    Slider(portions, { portions = it }, described("Portions"), valueRange = 1f..5f, steps = 3)
    Text("Saved $saved")
}

@Composable
private fun Boxes(code: String, name: String) {
    Row(horizontalArrangement = Arrangement.spacedBy(8.dp)) {
        repeat(4) { index ->
            val box = described("$name box ${index + 1}").size(48.dp).border(1.dp, Color.Gray)
            Text(code.getOrNull(index)?.toString() ?: "", box)
        }
    }
}

private fun described(text: String) = Modifier.semantics { contentDescription = text }
