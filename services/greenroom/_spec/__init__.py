"""What a study is to do: the files that users write, and the checks on them."""
