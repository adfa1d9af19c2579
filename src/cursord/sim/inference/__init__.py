"""The inference channel: plain model calls over RunInference."""
