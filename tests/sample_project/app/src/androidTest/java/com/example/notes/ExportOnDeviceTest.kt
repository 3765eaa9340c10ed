package com.example.notes

import org.junit.Assert.assertEquals
import org.junit.Test

class ExportOnDeviceTest {
    @Test
    fun exportsPlainText() {
        assertEquals("todo.txt", export(Note("Todo", ""), Format.PLAIN).name)
    }
}
