services:
  heedful:
    build: .
    init: true
    restart: unless-stopped
    # Settings may come from a .env beside this file, or from `setup`: see docs/docker.md.
    env_file:
      - path: .env
        required: false
    # Only this computer, where a tunnel or proxy passes on LINE's and Slack's webhooks.
    ports:
      - "127.0.0.1:${HEEDFUL_PORT:-8080}:${HEEDFUL_PORT:-8080}"
    # These hold inside the container, whatever .env says.
    environment:
      HEEDFUL_HOME: /data/home
      HEEDFUL_HOST: 0.0.0.0
      HEEDFUL_PORT: ${HEEDFUL_PORT:-8080}
    volumes:
      - data:/data
    extra_hosts:
      - host.docker.internal:host-gateway
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

volumes:
  data:
