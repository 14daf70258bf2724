"""Reading a message on past damage, and saying what probably caused the damage."""
