"""Questions about the points that meet a rule with ranges: does any get another class, and what share?"""
