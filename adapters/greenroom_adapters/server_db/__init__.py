"""What a server keeps beside its studies: keys, owners, the queue and the audit log."""
