"""Check a model's draft against the conversation, and help where the evidence is poor."""
