release: novaberg migrate
web: NOVABERG_SECRET_KEY="${NOVABERG_SECRET_KEY:-$NOVABERG_ADMIN_KEY}" gunicorn --bind=${NOVABERG_HOST:-127.0.0.1}:${NOVABERG_PORT:-${PORT:-8765}} --worker-class=novaberg_app.http_worker.Worker --threads=512 --timeout=120 --keep-alive=30 --no-control-socket 'novaberg_app.app:create_app()'
worker: NOVABERG_SECRET_KEY="${NOVABERG_SECRET_KEY:-$NOVABERG_ADMIN_KEY}" exec bash workers/start.sh
beat: celery --app=workers.beat beat
flower: FLOWER_BASIC_AUTH="${FLOWER_BASIC_AUTH:-novaberg:${NOVABERG_ADMIN_KEY:?is the password of Flower}}" celery --app=workers.app flower --address=${FLOWER_ADDRESS:-127.0.0.1}
