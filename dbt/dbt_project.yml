name: trino_delta_clone
version: 1.0.0
config-version: 2
require-dbt-version: ">=1.6.0"
macro-paths: [macros]
