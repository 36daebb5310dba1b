"""Requests about appointments, deadlines, birthdays and reminders."""
