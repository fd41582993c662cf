# What .ci/run owes, besides a run of every test file. It ends with `lacuna check --repo .`.
declared:
  capabilities: [lint-go, lint-python, type-python, type-typescript, lint-shell]
  targets: {os: [darwin, windows]}
tests:
  except:
    # These need real sessions or PgBouncer, which CI does not have.
    - critic/model/cost_test.go
    - cmd/lacuna/pgbouncer_test.go
    # These need a network namespace, which some containers forbid.
    - internal/agent/e2e
