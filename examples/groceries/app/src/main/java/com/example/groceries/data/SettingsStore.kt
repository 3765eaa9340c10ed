package com.example.groceries.data

import android.content.Context
import androidx.datastore.preferences.core.booleanPreferencesKey
import androidx.datastore.preferences.core.edit
import androidx.datastore.preferences.core.intPreferencesKey
import androidx.datastore.preferences.core.stringPreferencesKey
import androidx.datastore.preferences.preferencesDataStore
import kotlinx.coroutines.flow.map

data class Settings(val reminders: Boolean = false, val units: String = "Metric", val budget: Int = 50)

private val Context.dataStore by preferencesDataStore("settings")
private val REMINDERS = booleanPreferencesKey("reminders")
private val UNITS = stringPreferencesKey("units")
private val BUDGET = intPreferencesKey("budget")

class SettingsStore(private val context: Context) {
    val values = context.dataStore.data.map {
        val default = Settings()
        Settings(it[REMINDERS] ?: default.reminders, it[UNITS] ?: default.units, it[BUDGET] ?: default.budget)
    }

    suspend fun save(settings: Settings) {
        context.dataStore.edit {
            it[REMINDERS] = settings.reminders
            it[UNITS] = settings.units
            it[BUDGET] = settings.budget
        }
    }
}
