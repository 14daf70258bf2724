"""How to use a definition: its constraints, an example, HTTP routes and commands to copy.

All of it is plain data made from the schema model. Nothing here knows of HTML or of pages.
"""
