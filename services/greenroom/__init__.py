"""Greenroom: rehearse public reaction to a confidential draft, on your own hardware.

The `greenroom` command is the public interface. Modules that start with `_` are private.
"""
