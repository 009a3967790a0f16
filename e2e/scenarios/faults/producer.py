"""Pushes numbered rows to the URL in the first argument until /lake/stop exists, as a careful producer does.

It sends a request again, with the same key, until it gets a 200.
It also repeats every tenth, as if that answer had been lost.
"""

import http.client
import itertools
import json
import sys
import time
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SENDERS = 4
ROWS = 50
URL, TOKEN = sys.argv[1:]

requests = itertools.count()
acknowledged: list[int] = []
failed: list[int] = []
client = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def send(number: int) -> None:
    body = json.dumps([{"n": number * ROWS + row + 1} for row in range(ROWS)]).encode()
    headers = {"Authorization": f"Bearer {TOKEN}", "Idempotency-Key": str(number)}
    while True:
        try:
            with client.open(urllib.request.Request(URL, body, headers), timeout=5) as answer:
                answer.read()
            return
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code not in (429, 503):
                raise
            failed.append(number)
            time.sleep(0.2)


def sender() -> None:
    while not Path("/lake/stop").exists():
        number = next(requests)
        send(number)
        acknowledged.append(number)
        Path("/lake/acknowledged").touch()
        if number % 10 == 0:
            send(number)
        time.sleep(0.05)


with ThreadPoolExecutor(SENDERS) as senders:
    for running in [senders.submit(sender) for _ in range(SENDERS)]:
        running.result()
print(len(acknowledged) * ROWS, len(set(failed)))
