# tallydbd and MariaDB on a host that runs munged. docs/operations.md gives the steps.
name: tallydbd

services:
  tallydbd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    image: tallydbd
    # The daemon calls each controller back at the address that it came from, which a published port may hide.
    network_mode: host
    volumes:
      - state:/var/lib/tallydbd
      # For munged's socket. A mount of /run/munge alone would go stale, since munged's unit makes it anew at each start.
      - /run:/host/run:ro,rslave
      # Users' names and ids, and the hours at which days begin, must be the cluster's.
      - /etc/passwd:/etc/passwd:ro
      - /etc/group:/etc/group:ro
      - /etc/localtime:/etc/localtime:ro
      # - /var/lib/sss/pipes:/var/lib/sss/pipes:ro
    secrets: [db_password]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped
    depends_on:
      mariadb:
        condition: service_healthy

  mariadb:
    image: mariadb:11.4
    command:
      - --innodb-buffer-pool-size=4G
      - --innodb-log-file-size=1G
      - --innodb-lock-wait-timeout=900
      - --innodb-default-row-format=dynamic
      - --innodb-file-per-table=ON
      - --innodb-snapshot-isolation=OFF
      - --max-allowed-packet=64M
      - --character-set-server=utf8mb4
      - --collation-server=utf8mb4_general_ci
    environment:
      MARIADB_DATABASE: slurm_acct_db
      MARIADB_USER: slurm
      MARIADB_PASSWORD_FILE: /run/secrets/db_password
      MARIADB_ROOT_PASSWORD_FILE: /run/secrets/db_root_password
      MARIADB_ROOT_HOST: localhost
    ports: ["127.0.0.1:3306:3306"]
    volumes:
      - database:/var/lib/mysql
    secrets: [db_password, db_root_password]
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 10s
      start_period: 120s
    stop_grace_period: 5m
    restart: unless-stopped

volumes:
  database:
  state:

secrets:
  db_password:
    file: secrets/db_password
  db_root_password:
    file: secrets/db_root_password
