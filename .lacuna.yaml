# What .ci/run owes, besides a run of every test file. It ends with `lacuna check --repo .`.
declared:
  capabilities: [lint-go, lint-python, type-python, type-typescript, lint-shell]
  targets: {os: [darwin, windows]}
tests:
  except:
    # These need a model, real sessions, dbt or PgBouncer, none of which CI has.
    - critic/model/real_test.go
    - critic/model/cost_test.go
    - cmd/lacuna/dbt_test.go
    - cmd/lacuna/pgbouncer_test.go
    # These need a network namespace, which some containers forbid.
    - internal/agent/e2e
