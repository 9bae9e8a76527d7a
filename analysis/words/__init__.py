"""What queries mean: WordNet's gloss vectors, sentence embeddings, and spelling."""
