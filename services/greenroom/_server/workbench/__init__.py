"""The studies that a server keeps and runs for its users. It knows no HTTP."""
