"""What users send to the Telegram bot: fetched by long polling, stored, and answered on the reply path."""
