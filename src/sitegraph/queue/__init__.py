"""The queue in PostgreSQL through which hosts share builds. `worker` takes the jobs from it."""
