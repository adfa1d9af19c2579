"""The ways to reach a model, as peers behind the interface in `base`."""
