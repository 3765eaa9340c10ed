package com.example.groceries.screens

import androidx.compose.foundation.layout.Arrangement
import androidx.compose.foundation.layout.Column
import androidx.compose.foundation.layout.padding
import androidx.compose.foundation.rememberScrollState
import androidx.compose.foundation.verticalScroll
import androidx.compose.material3.Button
import androidx.compose.material3.CircularProgressIndicator
import androidx.compose.material3.MaterialTheme
import androidx.compose.material3.Surface
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.LaunchedEffect
import androidx.compose.runtime.getValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.tooling.preview.Preview
import androidx.compose.ui.tooling.preview.PreviewParameter
import androidx.compose.ui.tooling.preview.PreviewParameterProvider
import androidx.compose.ui.unit.dp
import androidx.lifecycle.compose.collectAsStateWithLifecycle
import com.example.groceries.GroceriesViewModel
import com.example.groceries.Offers
import com.example.groceries.ui.GroceriesTheme
import com.example.groceries.ui.Page

@Composable
fun OffersScreen(model: GroceriesViewModel) {
    val offers by model.offers.collectAsStateWithLifecycle()
    LaunchedEffect(Unit) { model.loadOffers() }
    Page("This week") { OfferList(offers, onReload = { model.loadOffers() }) }
}

@Composable
private fun OfferList(offers: Offers, onReload: () -> Unit) {
    Column(Modifier.verticalScroll(rememberScrollState()).padding(16.dp), Arrangement.spacedBy(16.dp)) {
        when (offers) {
            Offers.Loading -> CircularProgressIndicator()
            is Offers.Loaded -> {
                offers.titles.ifEmpty { listOf("No offers") }.forEach { Text(it) }
                Button(onReload) { Text("Refresh") }
            }
            is Offers.Failed -> {
                Text("Could not load offers", color = MaterialTheme.colorScheme.error)
                Text(offers.reason)
                Button(onReload) { Text("Retry") }
            }
        }
    }
}

class OffersProvider : PreviewParameterProvider<Offers> {
    override val values = sequenceOf(Offers.Loaded(listOf("Two for one on tea")), Offers.Failed("No connection"))
}

@Preview
@Composable
private fun OfferListPreview(@PreviewParameter(OffersProvider::class) offers: Offers) {
    GroceriesTheme { Surface { OfferList(offers, onReload = {}) } }
}
