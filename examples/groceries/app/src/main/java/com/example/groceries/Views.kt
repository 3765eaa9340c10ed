package com.example.groceries

import android.app.Activity
import android.view.View
import android.widget.Button
import android.widget.LinearLayout
import android.widget.TextView

/** Shows a column of views under a title. */
fun Activity.showPage(title: String, content: LinearLayout.() -> Unit) {
    val page = LinearLayout(this).apply {
        orientation = LinearLayout.VERTICAL
        fitsSystemWindows = true
        text(title).textSize = 22f
        content()
    }
    setContentView(page)
}

fun LinearLayout.text(label: String) = add(TextView(context)).apply { text = label }

fun LinearLayout.button(label: String, onClick: () -> Unit = {}) = add(Button(context)).apply {
    text = label
    setOnClickListener { onClick() }
}

fun <T : View> LinearLayout.add(view: T) = view.also(::addView)

fun View.dp(size: Int) = (size * resources.displayMetrics.density).toInt()
