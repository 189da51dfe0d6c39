"""Who hears whom: the ties, how they are drawn, and how posts travel along them."""
