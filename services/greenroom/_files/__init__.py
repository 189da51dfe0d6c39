"""The formats of the files that users write or edit."""
