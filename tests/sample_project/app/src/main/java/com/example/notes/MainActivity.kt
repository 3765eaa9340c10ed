package com.example.notes

import android.app.Activity
import android.os.Bundle
import android.widget.Button

class MainActivity : Activity() {
    private var selected: Note? = null

    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        val button = Button(this)
        button.text = "Export"
        button.setOnClickListener { export(selected) }
        setContentView(button)
    }
}
