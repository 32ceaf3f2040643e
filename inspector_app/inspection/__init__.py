"""The inspection document, its file, reports, exports and batches."""
