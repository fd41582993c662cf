"""A Dagster backfill that leaves out a partition. Lacuna names it, and a worker materializes it.

With `lacuna serve` running and LACUNA_TOKEN set, from the repository's root:

    pip install ./client/python -r examples/dagster/requirements.txt
    python examples/dagster/partitions.py
"""

import dagster as dg
from lacuna_client import Client, Dispatch, Record, Stage

DAYS = dg.DailyPartitionsDefinition(start_date="2026-03-01", end_date="2026-03-05")


@dg.asset(partitions_def=DAYS)
def sales(context: dg.AssetExecutionContext) -> str:
    return f"the sales of {context.partition_key}"


def backfill(instance: dg.DagsterInstance, days: list[str]) -> Stage:
    """Materialize some days, and record what Dagster itself says now exists."""
    for day in days:
        dg.materialize([sales], instance=instance, partition_key=day)
    return Stage("sales", covered={"partition": sorted(instance.get_materialized_partitions(sales.key))})


def main() -> None:
    # In a deployment, use context.instance from a sensor, or DagsterInstance.get().
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance, Client() as lacuna:
        owed = list(DAYS.get_partition_keys())
        # The mistake: the range stops a day short, and every run succeeds.
        record = Record(pipeline="sales", declared={"targets": {"partition": owed}})
        record.stages.append(backfill(instance, owed[:-1]))

        def repair(gap: Dispatch) -> Stage:
            print(gap["action"])
            return backfill(instance, gap["expects"]["targets"])

        verdict = lacuna.gate(record, repair)
    print(f"{verdict['status']}: {len(verdict['resolved'])} resolved")


if __name__ == "__main__":
    main()
