"""Extreme video retrieval (part D of the Informedia paper): RSVP, manual paging, and correcting the marks."""
