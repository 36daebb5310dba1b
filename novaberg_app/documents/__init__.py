"""The files that a user gives her to read: their text, their passages, and what a letter asks for."""
