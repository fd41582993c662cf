import asyncio
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from lacuna_client import APIError, AsyncClient, Client, NotCompleteError, Record, Stage


def owing(*stages):
    """A record, with an id that needs escaping, that declares stages and ran none."""
    return Record(f"ci/{uuid.uuid4()} #1?", declared={"capabilities": stages})


def run_stage(gap):
    return Stage(gap["expects"]["targets"][0])


def test_lost_answers_repeat_no_work(connect, server, listen):
    seen, handled = set(), []

    def lose_each_first_answer(method, path, headers, body):
        answer = httpx.request(method, server.url + path, headers=headers, content=body, timeout=60)
        if headers.get("Idempotency-Key") in seen:
            return answer.status_code, {}, answer.content
        seen.add(headers.get("Idempotency-Key"))
        return 503, {"Retry-After": "0"}, b""

    def handle(gap):
        handled.extend(gap["expects"]["targets"])
        return run_stage(gap)

    verdict = connect(listen(lose_each_first_answer), server.token).gate(owing("build", "test"), handle)
    assert (verdict["status"], verdict["revision"], sorted(handled)) == ("complete", 3, ["build", "test"])


def test_a_run_that_exists_is_gated_once_it_stops_waiting(lacuna, server):
    run_id = lacuna.post(owing("build"), draft=True)["id"]
    assert lacuna.get(run_id, wait=0.05, until="settled")["status"] == "waiting"
    with Client(server.url, server.token) as other, ThreadPoolExecutor() as pool:
        settled = pool.submit(other.get, run_id, until="settled")
        threading.Timer(0.2, other.review, [run_id]).start()
        assert lacuna.gate_run(run_id, run_stage)["status"] == settled.result()["status"] == "complete"


def test_a_failing_handler_leaves_the_run_unresolved_and_it_can_resume(lacuna, caplog):
    def fail(_):
        raise OSError("the cluster is down")

    record = owing("deploy")
    with pytest.raises(NotCompleteError, match=r"(?s)unresolved.*deploy") as raised:
        lacuna.gate(record, fail)
    assert len(raised.value.verdict["gaps"]) == 1
    assert "the cluster is down" in caplog.text
    assert lacuna.gate(record, run_stage)["status"] == "complete"


@pytest.mark.parametrize("first", [None, b'{"stages": [', "done", Stage("deploy", summary=object())])
def test_a_result_that_cannot_be_used_is_tried_again(lacuna, caplog, first):
    verdict = lacuna.gate(owing("deploy"), lambda gap: first if gap["attempt"] == 1 else run_stage(gap))
    assert verdict["status"] == "complete"
    assert "attempt 1 failed" in caplog.text


def test_slow_work_keeps_its_lease(lacuna, server):
    rival_claims = []

    def slow(gap):
        time.sleep(2.2)
        with Client(server.url, server.token) as rival:
            rival_claims.append(rival.claim(run_id=gap["run_id"])["gaps"])
        return run_stage(gap)

    lacuna.gate(owing("deploy"), slow, limits={"lease": 2})
    assert rival_claims == [[]]


def test_a_stage_still_running_does_not_open_the_gate(lacuna):
    record = owing("deploy")
    with record.stage("deploy"), pytest.raises(NotCompleteError, match="waiting"):
        lacuna.gate(record, run_stage)


def test_async_handlers_run_in_parallel(server):
    async def gate():
        started, everyone = [], asyncio.Event()

        async def handle(gap):
            started.append(gap)
            if len(started) == 3:
                everyone.set()
            await everyone.wait()
            return run_stage(gap)

        async with AsyncClient(server.url, server.token) as lacuna:
            return await lacuna.gate(owing("a", "b", "c"), handle, parallel=3, limits={"deadline": 60})

    assert len(asyncio.run(gate())["resolved"]) == 3


def test_the_deadline_cancels_a_hung_async_handler(server):
    async def gate():
        async with AsyncClient(server.url, server.token) as lacuna:
            await lacuna.gate(owing("deploy"), lambda _: asyncio.Event().wait(), limits={"deadline": 1})

    with pytest.raises(NotCompleteError, match="unresolved"):
        asyncio.run(gate())


def test_single_calls(lacuna, tmp_path):
    files = [tmp_path / "plan.yaml", tmp_path / "build.json"]
    files[0].write_text("declared: {capabilities: [build, test, deploy], targets: {locale: [en, de]}}")
    files[1].write_text('{"stages": [{"name": "build"}]}')
    run_id = lacuna.post(files, draft=True)["id"]
    stage = Stage("test")
    stage.cover("locale", "en", "de")
    lacuna.add_stages(run_id, stage, draft=True)
    lacuna.review(run_id)

    (lease,) = lacuna.claim(run_id=run_id, wait=30)["gaps"]
    assert (lease["expects"]["targets"], lease["at"]["file"][-9:]) == (["deploy"], "plan.yaml")
    lacuna.renew(lease, 0)
    assert len(lacuna.claim(run_id=run_id)["gaps"]) == 1
    lacuna.waive(lease["id"], "frozen")
    assert lacuna.get(run_id, wait=30)["status"] == "complete"


def test_a_failed_stage_can_keep_the_gate_shut(lacuna):
    record = {"stages": [{"name": "test", "status": "failed"}]}
    assert lacuna.gate(record, run_stage)["failed"][0]["name"] == "test"
    with pytest.raises(NotCompleteError, match="the stage test failed"):
        lacuna.gate(record, run_stage, fail_on_failed=True)


def test_a_refusal_names_its_cause(lacuna):
    with pytest.raises(APIError, match="capabilites"):
        lacuna.gate({"declared": {"capabilites": ["build"]}}, run_stage)
    with pytest.raises(APIError, match="model"):
        lacuna.post(owing("build"), require_model=True)
