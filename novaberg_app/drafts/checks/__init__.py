"""The checks that code can make on a draft."""
