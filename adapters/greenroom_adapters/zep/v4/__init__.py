"""`/api/v4`, which version 4 of the client speaks, over the operations of `/api/v2`.

It names things by uuid, and a user's uuid is that of their graph.
"""
