import queue

import httpx
import pytest
from lacuna_client import Client, GapEvent, Record, RunEvent, Stage, WebhookError, verify_webhook
from standardwebhooks import Webhook


def test_real_deliveries_verify_and_altered_ones_do_not(server, listen):
    deliveries = queue.Queue()

    def receive(_method, _path, headers, body):
        deliveries.put((body, headers))
        return 204, {}, b""

    endpoint = {"url": listen(receive), "pipelines": ["hooked"]}
    authorization = {"Authorization": f"Bearer {server.token}"}
    secret = httpx.post(f"{server.url}/v1/endpoints", json=endpoint, headers=authorization).json()["secret"]

    with Client(server.url, server.token) as lacuna:
        lacuna.post(Record(pipeline="hooked", declared={"capabilities": ["deploy"]}))
        body, headers = deliveries.get(timeout=60)
        assert Webhook(secret).verify(body, headers)["type"] == "gap.dispatched"
        event = verify_webhook(secret, body, headers)
        assert isinstance(event, GapEvent)
        lacuna.report(event.gap, Stage("deploy"))

    ended = verify_webhook(secret, *deliveries.get(timeout=60))
    assert isinstance(ended, RunEvent)
    assert (ended.type, ended.run["id"]) == ("run.completed", event.gap["run_id"])

    for wrong in [(secret, body + b" ", headers), ("whsec_b3RoZXI=", body, headers), (secret, body, {})]:
        with pytest.raises(WebhookError):
            verify_webhook(*wrong)
    with pytest.raises(ValueError, match="empty"):
        verify_webhook("", body, headers)
