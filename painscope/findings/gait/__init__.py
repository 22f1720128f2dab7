"""Strides, their measures, and which limb is uneven. Works on any four-legged track."""
