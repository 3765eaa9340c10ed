package com.example.groceries.data

import org.junit.Assert.assertEquals
import org.junit.Assert.assertNull
import org.junit.Test

class RulesTest {
    private val items = listOf(Item(name = "Milk", bought = true), Item(name = "Tea", bought = true), Item(name = "Rice"))

    @Test
    fun `a good sign-in has no problem`() {
        assertNull(signInProblem("ada@example.com", "correct horse"))
    }

    @Test
    fun `a short password is refused`() {
        assertEquals("The password needs 8 characters", signInProblem("ada@example.com", "short"))
    }

    @Test
    fun `the summary counts what is bought`() {
        assertEquals("2 of 3 bought", summary(items))
    }

    @Test
    fun `the budget is shared among what is bought`() {
        assertEquals(25, budgetPerItem(50, items))
    }
}
