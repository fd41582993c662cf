goal: Back up the database, then migrate it
stages:
  - {name: snapshot, ran: [{command: pg_dump -Fc shop -f shop.dump, exit_code: 0}]}
  - {name: schema, ran: [{command: alembic upgrade head, exit_code: 0, output: "Running upgrade 41 -> 42"}], summary: The schema is at revision 42.}
