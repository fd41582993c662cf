version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, lll, misspell, nilerr, revive, rowserrcheck, unconvert]
  exclusions:
    rules:
      - linters: [lll]
        path: _test\.go$
      # A record of a sample transcript has to stay on one line.
      - linters: [lll]
        path: ^bench/
        source: '^\{"type":'
  settings:
    lll:
      line-length: 140
      tab-width: 1
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, (io.Closer).Close, (*database/sql.Rows).Close, (*database/sql.Tx).Rollback]
    depguard:
      # The import directions of docs/architecture.md. Tests may wire anything.
      rules:
        critic:
          list-mode: lax
          files: ["${base-path}/critic/*.go", "${base-path}/critic/internal/**", "!**/casetest/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic/internal/]
          deny: &ours
            - pkg: github.com/lacuna-critic/lacuna
              desc: against the import directions in docs/architecture.md
        actions:
          list-mode: lax
          files: ["${base-path}/critic/actions/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/internal/]
          deny: *ours
        settle:
          list-mode: lax
          files: ["${base-path}/critic/settle/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/actions$]
          deny: *ours
        client-report:
          list-mode: lax
          files: ["${base-path}/client/**", "${base-path}/internal/report/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$]
          deny: *ours
        formats:
          list-mode: lax
          files: ["${base-path}/critic/formats/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/actions$, github.com/lacuna-critic/lacuna/critic/internal/]
          deny: *ours
        rules:
          list-mode: lax
          files: ["${base-path}/critic/rules/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/actions$, github.com/lacuna-critic/lacuna/critic/settle$, github.com/lacuna-critic/lacuna/critic/rules/]
          deny: *ours
        model:
          list-mode: lax
          files: ["${base-path}/critic/model/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/actions$, github.com/lacuna-critic/lacuna/critic/settle$, github.com/lacuna-critic/lacuna/prompts$, github.com/lacuna-critic/lacuna/critic/internal/, github.com/lacuna-critic/lacuna/critic/model/]
          deny: *ours
        store:
          list-mode: lax
          files: ["${base-path}/internal/store/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/migrations$, github.com/lacuna-critic/lacuna/internal/store]
          deny: *ours
        queue:
          list-mode: lax
          files: ["${base-path}/queue/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/internal/store$, github.com/lacuna-critic/lacuna/queue/]
          deny: *ours
        api:
          list-mode: lax
          files: ["${base-path}/api/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/queue, github.com/lacuna-critic/lacuna/internal/store$, github.com/lacuna-critic/lacuna/api]
          deny: *ours
        agent:
          list-mode: lax
          files: ["${base-path}/internal/agent/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/settle$, github.com/lacuna-critic/lacuna/client$, github.com/lacuna-critic/lacuna/internal/agent]
          deny: *ours
        repo:
          list-mode: lax
          files: ["${base-path}/internal/repo/**", "!$test"]
          allow: [github.com/lacuna-critic/lacuna/critic$, github.com/lacuna-critic/lacuna/critic/actions$, github.com/lacuna-critic/lacuna/critic/formats$, github.com/lacuna-critic/lacuna/internal/repo/]
          deny: *ours
formatters:
  enable: [gofmt]
run:
  allow-parallel-runners: true
