"""The papers' steps, behind the same protocols as ours."""
