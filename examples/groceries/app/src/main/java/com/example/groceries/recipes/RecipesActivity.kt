package com.example.groceries.recipes

import android.content.Intent
import android.os.Bundle
import androidx.activity.ComponentActivity
import androidx.activity.compose.setContent
import androidx.activity.enableEdgeToEdge
import androidx.compose.animation.EnterTransition
import androidx.compose.animation.ExitTransition
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.padding
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.unit.dp
import androidx.navigation.NavGraphBuilder
import androidx.navigation.compose.NavHost
import androidx.navigation.compose.composable
import androidx.navigation.compose.rememberNavController
import com.example.groceries.ui.GroceriesTheme
import com.example.groceries.ui.Page

/** A part of the app with five crashes in it, which the README lists. `recipes://home` opens it. */
class RecipesActivity : ComponentActivity() {
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        enableEdgeToEdge()
        setContent { GroceriesTheme { Recipes { startActivity(Intent(this, ToolsActivity::class.java)) } } }
    }
}

@Composable
private fun Recipes(openTools: () -> Unit) {
    val controller = rememberNavController()
    val go: (String) -> Unit = { controller.navigate(it) }

    fun NavGraphBuilder.page(title: String, content: @Composable () -> Unit) = composable(title) {
        Page(title, onBack = controller::navigateUp) { Column(Modifier.padding(16.dp)) { content() } }
    }

    NavHost(controller, "Recipes", enterTransition = { EnterTransition.None }, exitTransition = { ExitTransition.None }) {
        composable("Recipes") { Page("Recipes") { Column(Modifier.padding(16.dp)) { Home(go, openTools) } } }
        page("Browse") { Browse { go("recipe/$it") } }
        composable("recipe/{name}") {
            Page(it.arguments?.getString("name").orEmpty(), onBack = controller::navigateUp) {
                Column(Modifier.padding(16.dp)) { Recipe(go) }
            }
        }
        page("Ingredients") { Ingredients() }
        page("Method") { Method() }
        page("Reviews") { Reviews() }
        page("Plan") { Plan() }
        page("Diet") { Diet() }
        page("About") { Links(go, "Licences", "Privacy") }
        page("Licences") { Text("The recipes are free to use.") }
        page("Privacy") { Text("Nothing leaves this phone.") }
    }
}
