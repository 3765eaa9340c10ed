package com.example.notes

import org.junit.Assert.assertEquals
import org.junit.Test

class ExportTest {
    private val note = Note("Shopping list", "Milk")

    @Test
    fun namesTheFileAfterTheTitle() {
        assertEquals("shopping-list.md", export(note).name)
    }

    @Test
    fun startsMarkdownWithAHeading() {
        assertEquals("# Shopping list", export(note).text.lines().first())
    }
}
