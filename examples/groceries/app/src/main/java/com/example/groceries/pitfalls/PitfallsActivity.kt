package com.example.groceries.pitfalls

import android.os.Bundle
import androidx.activity.ComponentActivity
import androidx.activity.compose.setContent
import androidx.activity.enableEdgeToEdge
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import com.example.groceries.ui.GroceriesTheme
import com.example.groceries.ui.Page

/** Screens with one mistake each. `pitfalls://compose/Draft` opens one, and `?fixed=true` its corrected form. */
class PitfallsActivity : ComponentActivity() {
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        enableEdgeToEdge()
        val name = intent.data?.lastPathSegment.orEmpty()
        val fixed = intent.data?.getBooleanQueryParameter("fixed", false) == true
        setContent {
            GroceriesTheme {
                if (name == "Wizard") Wizard(fixed) else Page(name) { pitfalls[name]?.invoke(fixed) ?: Text("No such screen") }
            }
        }
    }
}

private val pitfalls = mapOf<String, @Composable (fixed: Boolean) -> Unit>(
    "Draft" to { Draft(it) },
    "Terms" to { Terms(it) },
    "Portions" to { Portions(it) },
    "Delivery" to { Delivery(it) },
    "Help" to { Help(it) },
    "Catalog" to { Catalog(it) },
    "Summary" to { Summary(it) },
    "Banner" to { Banner(it) },
    "Total" to { Total(it) },
    "Notice" to { Notice(it) },
    "Contact" to { Contact(it) },
)
