"""The parser. The same code runs in CPython and, in the browser, in Pyodide.

`docs/architecture.md` follows a file through it. Nothing here is public; programs use
`wirebook.open`.
"""
