package com.example.groceries

import android.app.Application
import android.util.Log
import androidx.lifecycle.AndroidViewModel
import androidx.lifecycle.viewModelScope
import com.example.groceries.data.Item
import com.example.groceries.data.Settings
import java.io.IOException
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.SharingStarted
import kotlinx.coroutines.flow.asStateFlow
import kotlinx.coroutines.flow.stateIn
import kotlinx.coroutines.launch
import org.json.JSONException

sealed interface Offers {
    data object Loading : Offers
    data class Loaded(val titles: List<String>) : Offers
    data class Failed(val reason: String) : Offers
}

class GroceriesViewModel(application: Application) : AndroidViewModel(application) {
    private val app = application as GroceriesApplication
    private val dao = app.database.items()
    private val _offers = MutableStateFlow<Offers>(Offers.Loading)

    val email = app.session.email
    val offers = _offers.asStateFlow()
    val items = dao.all().stateIn(viewModelScope, SharingStarted.Eagerly, null)
    val settings = app.settings.values.stateIn(viewModelScope, SharingStarted.Eagerly, Settings())

    fun signIn(email: String) = app.session.signIn(email)

    fun signOut() = app.session.signOut()

    fun useServerPort(port: Int) {
        app.session.serverPort = port
    }

    fun save(item: Item) = viewModelScope.launch {
        dao.save(item)
        Log.i(TAG, "Saved ${item.name}")
    }

    fun delete(item: Item) = viewModelScope.launch { dao.delete(item) }

    fun clear() = viewModelScope.launch { dao.clear() }

    fun save(settings: Settings) = viewModelScope.launch { app.settings.save(settings) }

    fun loadOffers() = viewModelScope.launch {
        _offers.value = Offers.Loading
        _offers.value = try {
            Offers.Loaded(app.offers.load())
        } catch (error: IOException) {
            Log.w(TAG, "Could not load offers", error)
            Offers.Failed(error.message ?: "No connection")
        } catch (error: JSONException) {
            Log.w(TAG, "Could not read offers", error)
            Offers.Failed("Unexpected answer")
        }
    }
}

private const val TAG = "Groceries"
