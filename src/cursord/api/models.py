"""What both sides know of models."""

EFFORTS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")  # In rising order.
GUESSED_WINDOW = 200_000  # Tokens, for a model whose window Cursor does not give.
