FROM eclipse-temurin:25.0.1_8-jdk-noble AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 ./mvnw --batch-mode --no-transfer-progress package --projects trino-delta-clone -Dmaven.test.skip=true
WORKDIR /plugin
RUN jar --extract --file /source/trino-delta-clone/target/trino-delta-clone-*.zip

FROM trinodb/trino:483
COPY --from=build --chown=trino:trino /plugin/ /usr/lib/trino/plugin/
COPY --chown=trino:trino docker/catalog/ /etc/trino/catalog/
