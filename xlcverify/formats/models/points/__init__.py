"""A scorecard's points table: one line per bin, with a feature, a bin and its points.

``sources`` and ``card`` turn a file, a frame or a dict into each feature's bins. ``kinds`` decides
whether those are numbers or labels, which ``numeric`` and ``labels`` then read. ``intervals`` and
``arrays`` know how a single bin is spelt, and ``exporters`` what each library's export leaves out.
"""

from xlcverify.formats.models.points.reader import PointsModel, read_points
from xlcverify.formats.models.points.sources import is_table

__all__ = ["PointsModel", "is_table", "read_points"]
