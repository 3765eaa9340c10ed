package com.example.groceries.pitfalls

import android.app.Activity
import android.app.AlertDialog
import android.app.Dialog
import android.os.Bundle
import android.text.TextUtils
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.LinearLayout.LayoutParams
import android.widget.SeekBar
import com.example.groceries.add
import com.example.groceries.button
import com.example.groceries.dp
import com.example.groceries.showPage
import com.example.groceries.text

/** Filled when the screen is first opened, and empty again in a new process. */
private object Basket {
    var owner: String? = null
}

/** As [PitfallsActivity], in Views: `pitfalls://views/Address`. */
class ViewPitfallsActivity : Activity() {
    private val fixed get() = intent.data?.getBooleanQueryParameter("fixed", false) == true
    private var bags = 0
    private var dialog: Dialog? = null

    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        val name = intent.data?.lastPathSegment.orEmpty()
        showPage(name) {
            when (name) {
                "Address" -> address()
                "Tip" -> tip()
                "Bags" -> bags(saved)
                "Returns" -> returns(saved)
                "Basket" -> basket(saved)
                "Sizes" -> sizes()
                "Coupon" -> coupon()
                else -> text("No such screen")
            }
        }
    }

    override fun onSaveInstanceState(state: Bundle) {
        super.onSaveInstanceState(state)
        if (fixed) {
            state.putInt("bags", bags)
            state.putBoolean("dialog", dialog?.isShowing == true)
        }
    }

    override fun onDestroy() {
        dialog?.dismiss()
        super.onDestroy()
    }

    /** Android saves only the views that have an id. */
    private fun LinearLayout.address() = add(EditText(context)).apply {
        hint = "Street"
        if (fixed) id = android.R.id.edit
    }

    /** A bar that is given its default each time it is shown, after Android has restored it. */
    private fun LinearLayout.tip() = add(SeekBar(context)).apply {
        id = android.R.id.progress
        contentDescription = "Percent"
        if (fixed) progress = 10 else post { progress = 10 }
    }

    private fun LinearLayout.bags(saved: Bundle?) {
        bags = saved?.getInt("bags") ?: 0
        val count = text("Bags: $bags")
        button("One more") { count.text = "Bags: ${++bags}" }
    }

    private fun LinearLayout.returns(saved: Bundle?) {
        fun explain() {
            dialog = AlertDialog.Builder(context).setTitle("Within 14 days").setPositiveButton("Close", null).show()
        }
        button("How long?", ::explain)
        if (saved?.getBoolean("dialog") == true) explain()
    }

    private fun LinearLayout.basket(saved: Bundle?) {
        if (saved == null || fixed) Basket.owner = "Guest"
        text("Basket of ${Basket.owner!!}")
    }

    /** Widths that add up to more than a small phone has. */
    private fun LinearLayout.sizes() = add(LinearLayout(context)).apply {
        for ((size, width) in listOf("Family" to 170, "Regular" to 150, "S" to 80)) {
            button(size).layoutParams = LayoutParams(if (fixed) 0 else dp(width), LayoutParams.WRAP_CONTENT, if (fixed) width.toFloat() else 0f)
        }
    }

    private fun LinearLayout.coupon() = button("Redeem coupon").apply {
        if (!fixed) {
            layoutParams = LayoutParams(dp(170), LayoutParams.WRAP_CONTENT)
            maxLines = 1
            ellipsize = TextUtils.TruncateAt.END
        }
    }
}
