"""What a file is, and why.

`registry` lists the layers, and `candidates` finds each way to undo them. `readings` pairs those
with message types, for which `probe` gathers `evidence`. `criteria` is the one place that judges a
reading, and `verdict` makes a `File` of the best. `diagnosis` says what a file is if none will do.
"""
