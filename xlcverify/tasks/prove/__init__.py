"""Whether a property holds of a whole model: the engine searches, and the oracles confirm what it found."""
