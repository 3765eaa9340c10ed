package com.example.groceries.screens

import android.Manifest
import android.os.Build
import android.widget.Toast
import androidx.activity.compose.rememberLauncherForActivityResult
import androidx.activity.result.contract.ActivityResultContracts.RequestPermission
import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.Row
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.heightIn
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.selection.selectable
import androidx.compose.foundation.selection.selectableGroup
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.RadioButton
import androidx.compose.material3.Slider
import androidx.compose.material3.Switch
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.ui.Alignment
import androidx.compose.ui.Modifier
import androidx.compose.ui.platform.LocalContext
import androidx.compose.ui.semantics.Role
import androidx.compose.ui.unit.dp
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import com.example.groceries.GroceriesViewModel
import com.example.groceries.ui.Page
import kotlin.math.roundToInt

@Composable
fun SettingsScreen(model: GroceriesViewModel) {
    val context = LocalContext.current
    val settings by model.settings.collectAsStateWithLifecycle()
    val askToNotify = rememberLauncherForActivityResult(RequestPermission()) { granted ->
        model.save(settings.copy(reminders = granted))
        if (!granted) Toast.makeText(context, "Reminders need notifications", Toast.LENGTH_SHORT).show()
    }

    Page("Preferences") {
        Column(Modifier.verticalScroll(rememberScrollState()).padding(16.dp), Arrangement.spacedBy(16.dp)) {
            Row(Modifier.fillMaxWidth(), Arrangement.SpaceBetween, Alignment.CenterVertically) {
                Text("Reminders")
                Switch(settings.reminders, onCheckedChange = { on ->
                    if (on && Build.VERSION.SDK_INT >= 33) {
                        askToNotify.launch(Manifest.permission.POST_NOTIFICATIONS)
                    } else {
                        model.save(settings.copy(reminders = on))
                    }
                })
            }
            Column(Modifier.selectableGroup()) {
                for (units in listOf("Metric", "Imperial")) {
                    val selected = units == settings.units
                    Row(
                        Modifier
                            .fillMaxWidth()
                            .heightIn(min = 48.dp)
                            .selectable(selected, role = Role.RadioButton) { model.save(settings.copy(units = units)) },
                        verticalAlignment = Alignment.CenterVertically,
                    ) {
                        RadioButton(selected, onClick = null)
                        Text(units, Modifier.padding(start = 16.dp))
                    }
                }
            }
            Text("Budget: ${settings.budget}")
            Slider(
                value = settings.budget.toFloat(),
                onValueChange = { model.save(settings.copy(budget = it.roundToInt())) },
                valueRange = 0f..100f,
                steps = 9,
            )
        }
    }
}
