"""Files in and out: the archive, iCalendar, character cards and chat exports."""
