"""Fast and untrusted: every result here is a claim for the oracles to confirm."""
