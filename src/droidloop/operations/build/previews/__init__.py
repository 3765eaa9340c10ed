"""The parts of render_preview: finding a preview, building its app, and showing it on the device."""
