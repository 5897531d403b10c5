"""Read a log into batches of rows, in bounded memory."""
