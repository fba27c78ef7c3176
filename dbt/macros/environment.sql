{#- For dbt run-operation. An environment is a cloned schema in the target's catalog; by default it is the target's schema. -#}

{% macro make_environment(production, environment=none, expires_after=none) -%}
  {% set environment = trino_delta_clone.environment_name(environment) %}
  {% set sql -%}
    CALL {{ trino_delta_clone.quoted_name(target.database) }}.system.clone_schema(
      source => {{ trino_delta_clone.schema_argument(production) }},
      target => {{ trino_delta_clone.schema_argument(environment) }}
      {%- if expires_after is not none %}, expires_after => {{ trino_delta_clone.text_literal(expires_after) }}{% endif %})
  {%- endset %}
  {% do run_query(sql) %}
{%- endmacro %}

{#- Every line of a change but its first is indented, so no name or view text can pass for the line with the plan's id. -#}
{% macro diff_environment(environment=none, merge=false, prune=false) -%}
  {% set plan = run_query('SELECT * FROM ' ~ trino_delta_clone.plan_of(environment, merge, prune) ~ ' ORDER BY table_name').rows %}
  {% set changes = plan | rejectattr('action', 'equalto', 'none') | list %}
  {% for change in changes %}
    {% set rows = '' if change['rows_added'] is none else ': +' ~ change['rows_added'] ~ ' -' ~ change['rows_removed'] ~ ' rows' %}
    {% set lines = [change['action'] ~ ' ' ~ change['table_name'] ~ rows, change['reason'], change['schema_changes']] | select %}
    {% do print((lines | join('\n')).splitlines() | join('\n  ')) %}
  {% endfor %}
  {% if changes | selectattr('action', 'equalto', 'conflict') | list %}
    {% do exceptions.raise_compiler_error('The plan has conflicts, so it cannot be published') %}
  {% endif %}
  {% do print('plan_id: ' ~ changes[0]['plan_id'] if changes else 'Nothing to publish') %}
{%- endmacro %}

{% macro publish_environment(environment=none, merge=false, prune=false, expected_plan=none) -%}
  {% set sql -%}
    CALL {{ trino_delta_clone.quoted_name(target.database) }}.system.publish_schema(
      {{ trino_delta_clone.plan_arguments(environment, merge, prune) }}
      {%- if expected_plan is not none %}, expected_plan => {{ trino_delta_clone.text_literal(expected_plan) }}{% endif %})
  {%- endset %}
  {% do run_query(sql) %}
{%- endmacro %}

{% macro drop_environment(production, environment=none) -%}
  {% set environment = trino_delta_clone.environment_name(environment) %}
  {% if environment == trino_delta_clone.schema_name(production) %}
    {% do exceptions.raise_compiler_error('Schema ' ~ environment ~ ' is production. Pass another environment, or choose another target') %}
  {% endif %}
  {% set catalog = trino_delta_clone.quoted_name(target.database) %}
  {% set schemas = run_query('SHOW SCHEMAS FROM ' ~ catalog).rows | map(attribute='Schema') | list %}
  {#- A misspelt production would get past the check above. -#}
  {% if trino_delta_clone.schema_name(production) not in schemas %}
    {% do exceptions.raise_compiler_error('Argument production names no schema of catalog ' ~ catalog ~ ': ' ~ production) %}
  {% endif %}
  {% if environment in schemas %}
    {#- This fails for a schema that is no clone, as when the two arguments have been swapped. -#}
    {% do run_query('SELECT count(*) FROM ' ~ trino_delta_clone.plan_of(environment, false, false)) %}
    {% do run_query('DROP SCHEMA ' ~ catalog ~ '.' ~ trino_delta_clone.quoted_name(environment) ~ ' CASCADE') %}
  {% endif %}
{%- endmacro %}

{% macro plan_of(environment, merge, prune) -%}
  TABLE({{ trino_delta_clone.quoted_name(target.database) }}.system.diff_schema(
    {{ trino_delta_clone.plan_arguments(environment, merge, prune) }}))
{%- endmacro %}

{% macro plan_arguments(environment, merge, prune) -%}
  clone => {{ trino_delta_clone.schema_argument(trino_delta_clone.environment_name(environment)) }},
  merge => {{ trino_delta_clone.boolean_literal('merge', merge) }},
  prune => {{ trino_delta_clone.boolean_literal('prune', prune) }}
{%- endmacro %}

{% macro environment_name(environment) -%}
  {{ trino_delta_clone.schema_name(target.schema if environment is none else environment) }}
{%- endmacro %}

{#- As Trino stores it. -#}
{% macro schema_name(name) -%}
  {{ name | string | trim | lower }}
{%- endmacro %}

{% macro schema_argument(name) -%}
  {{ trino_delta_clone.text_literal(trino_delta_clone.quoted_name(trino_delta_clone.schema_name(name))) }}
{%- endmacro %}

{% macro text_literal(text) -%}
  '{{ text | string | replace("'", "''") }}'
{%- endmacro %}

{#- To Jinja the text 'false' is true, which would switch prune on. -#}
{% macro boolean_literal(name, value) -%}
  {%- if value | string | lower not in ['true', 'false'] -%}
    {%- do exceptions.raise_compiler_error('Argument ' ~ name ~ ' must be true or false, not ' ~ value) -%}
  {%- endif -%}
  {{ value | string | lower }}
{%- endmacro %}
