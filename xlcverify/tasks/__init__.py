"""One module for each question: ask the engine, ask the oracles, build the result."""
