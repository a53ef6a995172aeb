"""What is particular to PostgreSQL, which holds all sites in one schema."""
