"""Appointments, deadlines, birthdays and reminders."""
