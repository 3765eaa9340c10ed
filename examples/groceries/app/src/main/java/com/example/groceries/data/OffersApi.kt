package com.example.groceries.data

import java.io.IOException
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext
import okhttp3.OkHttpClient
import okhttp3.Request
import okhttp3.logging.HttpLoggingInterceptor
import org.json.JSONArray

class OffersApi(private val session: Session) {
    private val client = OkHttpClient.Builder()
        .addInterceptor(HttpLoggingInterceptor().setLevel(HttpLoggingInterceptor.Level.BODY))
        .build()

    /** The server answers with `[{"title": "…"}]`. */
    suspend fun load(): List<String> = withContext(Dispatchers.IO) {
        val request = Request.Builder()
            .url("http://127.0.0.1:${session.serverPort}/offers")
            .header("Authorization", "Bearer ${session.token}")
            .build()
        client.newCall(request).execute().use { response ->
            if (!response.isSuccessful) throw IOException("The server answered ${response.code}")
            val offers = JSONArray(response.body?.string().orEmpty())
            List(offers.length()) { offers.getJSONObject(it).getString("title") }
        }
    }
}
