"""What an open window holds, without Qt: its files, selection, history and jobs."""
