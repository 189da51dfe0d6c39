"""The offline bundle: gathered on a connected machine, checked and unpacked inside."""
