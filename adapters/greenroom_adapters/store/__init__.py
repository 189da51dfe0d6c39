"""`study.db`: the journal, from which everything else in a study folder can be rebuilt."""
