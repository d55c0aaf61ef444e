"""Seeded campaigns against the engine, the oracles and the checker, or against another explainer."""
