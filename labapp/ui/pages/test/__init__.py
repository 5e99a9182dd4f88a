"""The Test page. Each kind of data has a bench, which lays out the parts that suit it."""
