"""Questions about a whole model.

A property fails exactly if, in one of its *cases*, some point or pair of points meets a few
inequalities between scores (``cases``). Each column is cut into *cells*, on which every term is
monotone and every tree goes one way (``domain``). A branch and bound over boxes of cells then finds
such a point, or rules out every box (``search``). Its divisions are the evidence that the oracle replays.
"""
