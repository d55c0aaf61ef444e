"""Properties of a whole model, from options, from Python and from a TOML file."""
