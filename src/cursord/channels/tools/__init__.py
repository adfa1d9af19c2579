"""What every channel does with a model's tool call. Nothing here does I/O."""
