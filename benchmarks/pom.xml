<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <parent>
        <groupId>io.deltaclone</groupId>
        <artifactId>trino-delta-clone-root</artifactId>
        <version>0.2.0</version>
    </parent>

    <artifactId>benchmarks</artifactId>
    <description>Times the connector against its peers</description>

    <dependencies>
        <dependency>
            <groupId>info.picocli</groupId>
            <artifactId>picocli</artifactId>
            <version>4.7.7</version>
        </dependency>
        <dependency>
            <groupId>io.deltaclone</groupId>
            <artifactId>interop</artifactId>
            <version>${project.version}</version>
            <type>test-jar</type>
        </dependency>
        <!-- For its libraries, which the classes of interop use. The plugin itself runs only in the server -->
        <dependency>
            <groupId>io.deltaclone</groupId>
            <artifactId>trino-delta-clone</artifactId>
            <version>${project.version}</version>
        </dependency>
        <dependency>
            <groupId>io.trino</groupId>
            <artifactId>trino-jdbc</artifactId>
        </dependency>
        <dependency>
            <groupId>io.trino</groupId>
            <artifactId>trino-testing</artifactId>
        </dependency>
        <dependency>
            <groupId>org.jspecify</groupId>
            <artifactId>jspecify</artifactId>
        </dependency>
    </dependencies>
</project>
