{% macro trino__can_clone_table() -%}
  {{ return(true) }}
{%- endmacro %}

{#- The call goes to the source's catalog, the only one that can check the right to read it. -#}
{% macro trino__create_or_replace_clone(this_relation, defer_relation) -%}
  CALL {{ trino_delta_clone.quoted_name(defer_relation.database) }}.system.shallow_clone(
    source => {{ trino_delta_clone.table_argument(defer_relation) }},
    target => {{ trino_delta_clone.table_argument(this_relation) }},
    mode => 'replace')
{%- endmacro %}

{% macro quoted_name(name) -%}
  "{{ name | replace('"', '""') }}"
{%- endmacro %}

{#- Each part is quoted whatever the project's quoting policy, and the whole is a string literal. -#}
{% macro table_argument(relation) -%}
  '{% for part in [relation.database, relation.schema, relation.identifier] -%}
    {{ trino_delta_clone.quoted_name(part) | replace("'", "''") }}{{ '' if loop.last else '.' }}
  {%- endfor %}'
{%- endmacro %}
