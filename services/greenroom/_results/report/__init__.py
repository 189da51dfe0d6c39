"""The report, from blocks to Markdown and HTML."""
