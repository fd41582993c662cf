# Lacuna on Postgres. There is no default password: see docs/operations.md.
services:
  lacuna:
    build: .
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      DATABASE_URL: postgres://lacuna@postgres/lacuna?sslmode=disable
      # Apart from the URL, so that the password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      LACUNA_TOKEN: ${LACUNA_TOKEN:?set it in .env}
      LACUNA_MODEL: ${LACUNA_MODEL:-}
      LACUNA_MODEL_URL: ${LACUNA_MODEL_URL:-}
      LACUNA_MODEL_KEY: ${LACUNA_MODEL_KEY:-}
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: [CMD, lacuna, serve, --check]
      interval: 10s
      timeout: 5s
      start_period: 30s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Lacuna drains for up to 25 s.
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: lacuna
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that first sets up the database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=lacuna]
      interval: 5s
      timeout: 5s
      start_period: 30s
    restart: unless-stopped

volumes:
  postgres:
