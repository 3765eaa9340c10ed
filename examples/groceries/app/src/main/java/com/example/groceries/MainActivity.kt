package com.example.groceries

import android.content.Intent
import android.os.Bundle
import androidx.activity.ComponentActivity
import androidx.activity.compose.setContent
import androidx.activity.enableEdgeToEdge
import androidx.activity.viewModels
import androidx.compose.material3.Surface
import androidx.compose.runtime.getValue
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import com.example.groceries.screens.SignInScreen
import com.example.groceries.ui.GroceriesTheme

class MainActivity : ComponentActivity() {
    private val model: GroceriesViewModel by viewModels()

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        enableEdgeToEdge()
        readServerPort(intent)
        addOnNewIntentListener(::readServerPort)
        setContent {
            val email by model.email.collectAsStateWithLifecycle()
            GroceriesTheme {
                Surface {
                    if (email == null) SignInScreen(model::signIn) else GroceriesApp(model)
                }
            }
        }
    }

    /** Any link may carry a port, as in `groceries://offers?port=8123`. */
    private fun readServerPort(intent: Intent) {
        val link = intent.data?.takeIf { it.isHierarchical }
        link?.getQueryParameter("port")?.toIntOrNull()?.let(model::useServerPort)
    }
}
