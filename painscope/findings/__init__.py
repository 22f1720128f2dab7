"""What is said about an animal: one folder for each kind of finding, named in a species' file."""
