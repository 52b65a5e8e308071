"""One reply from a model: the request for a turn, the model session, and streaming through the extractor."""
