"""What every library's trees share: from splits on their own inputs to splits on the user's columns."""
