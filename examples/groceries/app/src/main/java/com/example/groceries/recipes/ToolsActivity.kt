package com.example.groceries.recipes

import android.app.Activity
import android.content.Intent
import android.os.Bundle
import android.text.InputType
import android.widget.CheckBox
import android.widget.EditText
import android.widget.LinearLayout
import com.example.groceries.add
import com.example.groceries.button
import com.example.groceries.showPage
import com.example.groceries.text

/** The recipes' screens in Views. */
class ToolsActivity : Activity() {
    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        val tool = intent.getStringExtra("tool")
        showPage(tool ?: "Kitchen tools") {
            when (tool) {
                "Converter" -> converter()
                "Oven" -> oven()
                "Eggs" -> eggs()
                else -> for (name in listOf("Converter", "Oven", "Eggs")) {
                    button(name) { startActivity(Intent(context, ToolsActivity::class.java).putExtra("tool", name)) }
                }
            }
        }
    }

    private fun LinearLayout.converter() {
        val ounces = add(EditText(context)).apply {
            id = android.R.id.edit
            hint = "Ounces"
            inputType = InputType.TYPE_CLASS_NUMBER
        }
        val answer = text("0 g")
        button("Convert") { answer.text = "${ounces.text.toString().toDouble() * 28} g" }
    }

    private fun LinearLayout.oven() {
        val fan = add(CheckBox(context)).apply {
            id = android.R.id.checkbox
            text = "Fan oven"
        }
        val answer = text("Choose a dish")
        button("Bread") { answer.text = "220 °C" }
        button("Cake") { answer.text = "%d °C".format(if (fan.isChecked) 180 * 0.9 else 180) }
    }

    private fun LinearLayout.eggs() {
        val answer = text("Choose how you like them")
        for ((name, minutes) in listOf("Soft" to 4, "Medium" to 7, "Hard" to 10)) {
            button(name) { answer.text = "$minutes minutes" }
        }
    }
}
