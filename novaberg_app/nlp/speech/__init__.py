"""Speech to text, with Whisper on this machine. No audio is kept."""
