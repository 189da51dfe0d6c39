"""The backchannel: two stakeholders meet in private, and each declares an intent blind."""
