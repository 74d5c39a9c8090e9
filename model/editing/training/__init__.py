"""Make the files in `model/editing/weights/`. Serving imports nothing from here."""
