package com.example.groceries

import android.app.Application
import androidx.work.Configuration
import com.example.groceries.data.GroceriesDatabase
import com.example.groceries.data.OffersApi
import com.example.groceries.data.Session
import com.example.groceries.data.SettingsStore

class GroceriesApplication : Application(), Configuration.Provider {
    override val workManagerConfiguration get() = Configuration.Builder().build()

    val database by lazy { GroceriesDatabase.open(this) }
    val session by lazy { Session(this) }
    val settings by lazy { SettingsStore(this) }
    val offers by lazy { OffersApi(session) }
}
