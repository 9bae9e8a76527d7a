"""A study's protocol and participants, and running them."""
