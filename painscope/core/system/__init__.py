"""The machine that Painscope runs on: its folders, threads, memory and log."""
