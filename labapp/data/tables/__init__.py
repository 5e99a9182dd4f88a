"""Tables: from a file as people save it to typed columns, and advice on using them."""
