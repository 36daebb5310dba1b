"""What is to be done about a message, and the report on what was done."""
