"""How members of the public write, and what they first want.

Code deals these, so that those who share a life still differ. None takes a side.
"""

PUBLIC = (
    "blunt, in short sentences",
    "heartfelt, speaking of your family",
    "witty and dry",
    "slangy and informal",
    "thrifty, counting the cost",
    "passionate and direct",
    "pointed, asking one question",
)
GOALS = ("Get straight answers.", "Look after your own.", "Have your say.")
