"""What is particular to SQLite, which holds each site in a file of its own."""
