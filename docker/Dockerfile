FROM python:3.11-slim AS build
RUN python -m venv /opt/novaberg
WORKDIR /source
COPY . .
RUN /opt/novaberg/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home novaberg && install -d -o novaberg -g novaberg /cache
COPY --from=build /opt/novaberg /opt/novaberg
ENV PATH=/opt/novaberg/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    MALLOC_ARENA_MAX=2 \
    NOVABERG_CACHE=/cache
USER 10001
WORKDIR /home/novaberg
EXPOSE 8765
CMD ["gunicorn", "--bind=0.0.0.0:8765", "--worker-class=novaberg_app.http_worker.Worker", "--threads=512", "--timeout=120", "--keep-alive=30", "--no-control-socket", "novaberg_app.app:create_app()"]
