"""Reading text format as protoc does, and on past a mistake. `wire/prototext.py` prints it."""
