"""Where reminders and impulses go beside the chat. Each file in kinds/ is one kind of channel."""
