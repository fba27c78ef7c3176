<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
    <modelVersion>4.0.0</modelVersion>

    <groupId>io.deltaclone</groupId>
    <artifactId>test-tools-unity</artifactId>
    <version>1</version>
    <packaging>pom</packaging>
    <description>A Unity Catalog server</description>

    <dependencies>
        <!-- These three come first, so that their versions win -->
        <dependency>
            <groupId>com.linecorp.armeria</groupId>
            <artifactId>armeria</artifactId>
            <version>1.40.0</version>
        </dependency>
        <dependency>
            <groupId>com.linecorp.armeria</groupId>
            <artifactId>armeria-prometheus1</artifactId>
            <version>1.36.0</version>
        </dependency>
        <dependency>
            <groupId>org.slf4j</groupId>
            <artifactId>slf4j-api</artifactId>
            <version>2.0.18</version>
        </dependency>
        <dependency>
            <groupId>io.unitycatalog</groupId>
            <artifactId>unitycatalog-server</artifactId>
            <version>0.8.0</version>
        </dependency>
    </dependencies>
</project>
