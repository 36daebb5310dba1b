"""Postgres and Redis: tables, transactions, jobs and the Dispatcher."""
