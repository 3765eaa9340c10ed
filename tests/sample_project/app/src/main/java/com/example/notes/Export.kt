package com.example.notes

data class Note(val title: String, val body: String, val tags: List<String> = emptyList())

enum class Format(val extension: String) {
    MARKDOWN("md"),
    PLAIN("txt"),
}

class ExportedFile(val name: String, val text: String)

/** A name that every file system accepts. */
fun fileName(note: Note, format: Format): String {
    val stem = note.title.lowercase().replace(Regex("[^a-z0-9]+"), "-").trim('-')
    return "${stem.ifEmpty { "note" }}.${format.extension}"
}

private fun markdown(note: Note): String = buildString {
    appendLine("# ${note.title}")
    appendLine()
    appendLine(note.body)
    if (note.tags.isNotEmpty()) {
        appendLine()
        appendLine(note.tags.joinToString(" ") { "#$it" })
    }
}

private fun plain(note: Note): String = buildString {
    appendLine(note.title)
    appendLine("=".repeat(note.title.length))
    appendLine(note.body)
}

/**
 * Turns the selected note into a file.
 *
 * This is the sample's bug: the Export button is enabled even when no note is
 * selected, so a tap on it crashes the app here.
 */
fun export(selected: Note?, format: Format = Format.MARKDOWN): ExportedFile {
    // The virtual device's notes app reports its crash at the next line, so keep it at line 42.
    val note = checkNotNull(selected)
    val text = when (format) {
        Format.MARKDOWN -> markdown(note)
        Format.PLAIN -> plain(note)
    }
    return ExportedFile(fileName(note, format), text)
}
