"""HTML, Markdown and mail."""
