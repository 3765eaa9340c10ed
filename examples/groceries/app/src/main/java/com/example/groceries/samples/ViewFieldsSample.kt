package com.example.groceries.samples

import android.content.Context
import android.text.InputFilter
import android.text.InputType
import android.view.View
import android.view.inputmethod.EditorInfo
import android.widget.ArrayAdapter
import android.widget.AutoCompleteTextView
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.MultiAutoCompleteTextView
import android.widget.RatingBar
import android.widget.SearchView
import android.widget.SeekBar
import android.widget.TextView
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.runtime.Composable
import androidx.compose.ui.Modifier
import androidx.compose.ui.viewinterop.AndroidView
import androidx.core.widget.doAfterTextChanged

/** The platform's own fields and bars. The last line lists what their listeners were told. */
@Composable
fun ViewFieldsSample() {
    AndroidView(::viewFields, Modifier.fillMaxWidth())
}

private fun viewFields(context: Context) = LinearLayout(context).apply {
    val heard = TextView(context).apply { text = "Heard:" }
    fun <T : EditText> T.named(name: String, variation: Int = 0) = apply {
        hint = name
        inputType = InputType.TYPE_CLASS_TEXT or variation
    }
    val shops = ArrayAdapter(context, android.R.layout.simple_list_item_1, listOf("Bakery", "Butcher"))

    orientation = LinearLayout.VERTICAL
    addView(EditText(context).named("Plain").apply {
        imeOptions = EditorInfo.IME_ACTION_SEARCH
        setOnEditorActionListener { _, action, _ ->
            (action == EditorInfo.IME_ACTION_SEARCH).also { if (it) heard.append(" search") }
        }
    })
    addView(EditText(context).named("Lines", InputType.TYPE_TEXT_FLAG_MULTI_LINE))
    addView(EditText(context).named("Masked", InputType.TYPE_TEXT_VARIATION_PASSWORD))
    addView(AutoCompleteTextView(context).named("Shop").apply { setAdapter(shops) })
    addView(MultiAutoCompleteTextView(context).named("Shops").apply {
        setAdapter(shops)
        setTokenizer(MultiAutoCompleteTextView.CommaTokenizer())
    })
    addView(SearchView(context).apply {
        isIconifiedByDefault = false
        queryHint = "Find"
    })
    addView(digitBoxes(context) { code -> heard.append(" code $code") })
    addView(SeekBar(context).apply {
        contentDescription = "Budget"
        max = 200
        setOnSeekBarChangeListener(object : SeekBar.OnSeekBarChangeListener {
            override fun onProgressChanged(bar: SeekBar, progress: Int, fromUser: Boolean) = Unit
            override fun onStartTrackingTouch(bar: SeekBar) = Unit
            override fun onStopTrackingTouch(bar: SeekBar) = heard.append(" budget ${bar.progress}")
        })
    })
    val rating = RatingBar(context).apply {
        contentDescription = "Taste"
        setOnRatingBarChangeListener { _, stars, _ -> heard.append(" stars $stars") }
    }
    addView(rating, LinearLayout.LayoutParams.WRAP_CONTENT, LinearLayout.LayoutParams.WRAP_CONTENT)
    addView(heard)
}

private fun digitBoxes(context: Context, complete: (String) -> Unit): View = LinearLayout(context).apply {
    val boxes = List(4) { EditText(context) }
    boxes.forEachIndexed { index, box ->
        box.contentDescription = "Digit ${index + 1}"
        box.filters = arrayOf(InputFilter.LengthFilter(1))
        box.doAfterTextChanged {
            if (box.length() == 1) boxes.getOrNull(index + 1)?.requestFocus()
            if (boxes.all { it.length() == 1 }) complete(boxes.joinToString("") { it.text })
        }
        addView(box, 140, LinearLayout.LayoutParams.WRAP_CONTENT)
    }
}
