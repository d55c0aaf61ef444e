"""The functions that ``xlcverify`` exports."""
