"""`sitegraph worker`: it runs queued builds, and the batches that any worker's builds hand out."""
