"""`greenroom zep`: running a program against Greenroom's Zep API, and calling that API."""
