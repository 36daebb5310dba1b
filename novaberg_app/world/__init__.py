"""The world outside: web pages, search, the weather, sums, and other people's tools."""
