"""One person searching: their state, what is on their screen, and the record of it."""
