"""`cursord doctor --live`: small real turns that test what cursord takes on trust."""
