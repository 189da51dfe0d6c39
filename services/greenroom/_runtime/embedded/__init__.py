"""The model server that Greenroom starts when it is given none. It needs the `local` extra."""
