name: trino-delta-clone

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: sample-access-key
  AWS_SECRET_ACCESS_KEY: sample-secret-key

services:
  s3:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    command: [server, -dir=/data, -ip=s3, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=0, -s3, -s3.port=8333, -s3.port.iceberg=0]
    environment: *s3-keys
    volumes:
      - s3-data:/data
    ports:
      - 127.0.0.1:8333:8333
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://s3:8333/healthz"]
      interval: 2s
      retries: 60

  bucket:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [sh, -c, "echo 's3.bucket.create -name lake' | weed shell -master=s3:9333"]
    depends_on:
      s3:
        condition: service_healthy

  trino:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      <<: *s3-keys
      S3_ENDPOINT: http://s3:8333
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      test: [CMD, /usr/lib/trino/bin/health-check]
      interval: 5s
      retries: 60
    depends_on:
      bucket:
        condition: service_completed_successfully

  sample-data:
    image: trinodb/trino:483
    command: [trino, --server, "http://trino:8080", --catalog, lake, --file, /sample-data.sql]
    healthcheck:
      disable: true
    volumes:
      - ./sample-data.sql:/sample-data.sql:ro
    depends_on:
      trino:
        condition: service_healthy

volumes:
  s3-data:
