package com.example.groceries.data

import android.content.Context
import androidx.core.content.edit
import java.util.UUID
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.asStateFlow

/** Who is signed in, and to which server. There are no real accounts: the token is made up here. */
class Session(context: Context) {
    private val preferences = context.getSharedPreferences("session", Context.MODE_PRIVATE)
    private val _email = MutableStateFlow(preferences.getString("email", null))

    val email = _email.asStateFlow()
    val token get() = preferences.getString("auth_token", null)

    var serverPort
        get() = preferences.getInt("server_port", 8642)
        set(port) = preferences.edit { putInt("server_port", port) }

    fun signIn(email: String) {
        preferences.edit { putString("email", email).putString("auth_token", UUID.randomUUID().toString()) }
        _email.value = email
    }

    fun signOut() {
        preferences.edit { remove("email").remove("auth_token") }
        _email.value = null
    }
}
