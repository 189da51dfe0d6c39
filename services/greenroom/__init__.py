"""Greenroom: rehearse public reaction to a confidential draft, on your own hardware.

The `greenroom` command, `greenroom.study` and `greenroom.zep` are public. Modules that start with
`_` are private.
"""
