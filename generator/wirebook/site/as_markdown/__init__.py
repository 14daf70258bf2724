"""The site as Markdown: for GitHub, for `llms.txt`, and inside someone else's MkDocs site."""
