"""Plain typed data, and the geometry that every other layer shares."""
