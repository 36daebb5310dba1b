"""Chat clients that speak OpenAI's API and resend their own copy of the history."""
