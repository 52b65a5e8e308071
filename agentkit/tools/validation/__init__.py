"""Check arguments against a schema: coercion, validation and corrections."""
