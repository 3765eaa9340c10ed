package com.example.groceries.samples

import androidx.compose.animation.Crossfade
import androidx.compose.animation.core.LinearEasing
import androidx.compose.animation.core.animateFloat
import androidx.compose.animation.core.infiniteRepeatable
import androidx.compose.animation.core.rememberInfiniteTransition
import androidx.compose.animation.core.tween
import androidx.compose.foundation.Canvas
import androidx.compose.foundation.layout.fillMaxWidth
import androidx.compose.foundation.layout.height
import androidx.compose.material3.Button
import androidx.compose.material3.Text
import androidx.compose.runtime.Composable
import androidx.compose.runtime.getValue
import androidx.compose.runtime.mutableStateOf
import androidx.compose.runtime.produceState
import androidx.compose.runtime.remember
import androidx.compose.runtime.setValue
import androidx.compose.ui.Modifier
import androidx.compose.ui.graphics.Brush
import androidx.compose.ui.graphics.Color
import androidx.compose.ui.unit.dp
import kotlinx.coroutines.delay

/** Things that never stop moving, each faded in by a button. */
@Composable
fun MotionSample() = Form {
    var shown by remember { mutableStateOf("Nothing") }
    for (name in listOf("Nothing", "Shimmer", "Clock", "Stopwatch")) {
        Button({ shown = name }) { Text(name) }
    }
    Crossfade(shown, label = "motion") { name ->
        when (name) {
            "Shimmer" -> Shimmer()
            "Clock" -> Ticking("Seconds", 1000)
            "Stopwatch" -> Ticking("Hundredths", 10)
            else -> Text("At rest")
        }
    }
}

@Composable
private fun Shimmer() {
    val sweep = infiniteRepeatable<Float>(tween(1200, easing = LinearEasing))
    val place by rememberInfiniteTransition(label = "shimmer").animateFloat(-0.5f, 1f, sweep, label = "place")
    Canvas(Modifier.fillMaxWidth().height(200.dp)) {
        val colors = listOf(Color.LightGray, Color.White, Color.LightGray)
        drawRect(Brush.horizontalGradient(colors, size.width * place, size.width * (place + 0.5f)))
    }
}

@Composable
private fun Ticking(unit: String, millis: Long) {
    val ticks by produceState(0) {
        while (true) {
            delay(millis)
            value++
        }
    }
    Text("$unit: $ticks")
}
