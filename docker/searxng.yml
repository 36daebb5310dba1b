use_default_settings: true
server:
  # SEARXNG_SECRET takes its place.
  secret_key: ultrasecretkey
  # Novaberg is its only client, and the limiter would take that for a bot.
  limiter: false
search:
  formats: [html, json]
