goal: Load yesterday's orders and refresh the report
stages:
  - {name: load, wrote: [warehouse/orders.parquet]}
  - {name: refresh-report, status: failed, reason: the report server timed out}
