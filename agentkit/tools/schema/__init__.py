"""Read JSON Schemas: normalise them, flatten their combinators and format their shape."""
