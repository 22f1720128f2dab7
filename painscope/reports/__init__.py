"""Results as files: CSV, overlays and PDF."""
