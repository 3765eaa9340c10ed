package com.example.groceries.data

/** What is wrong with a sign-in, or null. */
fun signInProblem(email: String, password: String): String? = when {
    '@' !in email -> "Enter a valid email"
    password.length < 8 -> "The password needs 8 characters"
    else -> null
}

fun summary(items: List<Item>) = "${items.count { it.bought }} of ${items.size} bought"

fun budgetPerItem(budget: Int, items: List<Item>): Int {
    val bought = items.count { it.bought }
    return budget / bought // Planted bug: a crash while nothing is bought.
}

fun backUp(items: List<Item>) {
    repeat(items.size) { Thread.sleep(500) } // Planted bug: slow work, which is called on the main thread.
}
