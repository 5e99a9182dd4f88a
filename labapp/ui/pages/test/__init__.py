"""The Test page. Only `table_parts` and `importance` know that the data is a table."""
