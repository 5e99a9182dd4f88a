"""Tables: from a file as people save it, through typed columns, to batches for a network."""
