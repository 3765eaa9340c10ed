package com.example.groceries

import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.WindowInsets
import androidx.compose.foundation.layout.consumeWindowInsets
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.verticalScroll
import androidx.compose.material.icons.Icons
import androidx.compose.material.icons.filled.Settings
import androidx.compose.material.icons.filled.ShoppingCart
import androidx.compose.material.icons.filled.Star
import androidx.compose.material3.DrawerValue
import androidx.compose.material3.HorizontalDivider
import androidx.compose.material3.Icon
import androidx.compose.material3.ModalDrawerSheet
import androidx.compose.material3.ModalNavigationDrawer
import androidx.compose.material3.NavigationBar
import androidx.compose.material3.NavigationBarItem
import androidx.compose.material3.NavigationDrawerItem
import androidx.compose.material3.Scaffold
import androidx.compose.material3.Text
import androidx.compose.material3.rememberDrawerState
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.rememberCoroutineScope
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.vector.ImageVector
import androidx.compose.ui.unit.dp
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import androidx.navigation.NavController
import androidx.navigation.NavDestination.Companion.hasRoute
import androidx.navigation.NavGraph.Companion.findStartDestination
import androidx.navigation.compose.NavHost
import androidx.navigation.compose.composable
import androidx.navigation.compose.currentBackStackEntryAsState
import androidx.navigation.compose.rememberNavController
import androidx.navigation.navDeepLink
import androidx.navigation.toRoute
import com.example.groceries.samples.samples
import com.example.groceries.screens.DetailScreen
import com.example.groceries.screens.ListScreen
import com.example.groceries.screens.OffersScreen
import com.example.groceries.screens.SettingsScreen
import com.example.groceries.ui.Page
import kotlinx.coroutines.launch
import kotlinx.serialization.Serializable

@Serializable data object ListRoute
@Serializable data object OffersRoute
@Serializable data object SettingsRoute
@Serializable data class DetailRoute(val id: Long)
@Serializable data class SampleRoute(val name: String)

private class Tab(val route: Any, val label: String, val icon: ImageVector)

private val tabs = listOf(
    Tab(ListRoute, "List", Icons.Default.ShoppingCart),
    Tab(OffersRoute, "Offers", Icons.Default.Star),
    Tab(SettingsRoute, "Settings", Icons.Default.Settings),
)

@Composable
fun GroceriesApp(model: GroceriesViewModel) {
    val navController = rememberNavController()
    val drawer = rememberDrawerState(DrawerValue.Closed)
    val scope = rememberCoroutineScope()
    val email by model.email.collectAsStateWithLifecycle()

    ModalNavigationDrawer(
        drawerState = drawer,
        drawerContent = {
            ModalDrawerSheet(drawer) {
                Column(Modifier.verticalScroll(rememberScrollState())) {
                    Text(email.orEmpty(), Modifier.padding(16.dp))
                    NavigationDrawerItem(label = { Text("Sign out") }, selected = false, onClick = model::signOut)
                    HorizontalDivider()
                    for (name in samples.keys) {
                        NavigationDrawerItem(label = { Text(name) }, selected = false, onClick = {
                            navController.navigate(SampleRoute(name))
                            scope.launch { drawer.close() }
                        })
                    }
                }
            }
        },
    ) {
        Scaffold(bottomBar = { Tabs(navController) }, contentWindowInsets = WindowInsets(0)) { padding ->
            NavHost(navController, ListRoute, Modifier.padding(padding).consumeWindowInsets(padding)) {
                composable<ListRoute> {
                    ListScreen(
                        model,
                        onOpenDrawer = { scope.launch { drawer.open() } },
                        onOpenItem = { navController.navigate(DetailRoute(it.id)) },
                    )
                }
                composable<OffersRoute>(deepLinks = listOf(navDeepLink<OffersRoute>("groceries://offers"))) {
                    OffersScreen(model)
                }
                composable<SettingsRoute> { SettingsScreen(model) }
                composable<DetailRoute>(deepLinks = listOf(navDeepLink<DetailRoute>("groceries://item"))) {
                    DetailScreen(model, it.toRoute<DetailRoute>().id, onBack = navController::navigateUp)
                }
                composable<SampleRoute>(deepLinks = listOf(navDeepLink<SampleRoute>("groceries://sample"))) {
                    val name = it.toRoute<SampleRoute>().name
                    Page(name, onBack = navController::navigateUp) { samples[name]?.invoke() ?: Text("No such sample") }
                }
            }
        }
    }
}

@Composable
private fun Tabs(navController: NavController) {
    val entry by navController.currentBackStackEntryAsState()
    NavigationBar {
        for (tab in tabs) {
            NavigationBarItem(
                selected = entry?.destination?.hasRoute(tab.route::class) == true,
                icon = { Icon(tab.icon, contentDescription = null) },
                label = { Text(tab.label) },
                onClick = {
                    navController.navigate(tab.route) {
                        popUpTo(navController.graph.findStartDestination().id) { saveState = true }
                        launchSingleTop = true
                        restoreState = true
                    }
                },
            )
        }
    }
}
