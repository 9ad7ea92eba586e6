"""Talks to a running `aboutness serve` with nothing but the `websockets` package.

python examples/websocket_client.py "take the orange from the fridge" recording.wav
"""

import argparse
import json
import sys
from pathlib import Path

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

FRAME_BYTES = 32_000


def send(socket, item):
    if item.lower().endswith(".wav"):
        with Path(item).open("rb") as file:  # the server reads the header for the rate and the channels
            while frame := file.read(FRAME_BYTES):
                socket.send(frame)
    else:
        socket.send(json.dumps({"type": "text", "text": item}))
    socket.send(json.dumps({"type": "flush"}))


def show_answers(socket):
    while (event := json.loads(socket.recv()))["type"] != "flushed":
        if event["type"] == "error":
            sys.exit(f"{event['code']}: {event['message']}")
        if event["type"] == "utterance":
            print(event["text"])
            print("  topics:", ", ".join(topic["label"] for topic in event["topics"]))
            print("  domain:", event["domain"] or "none")


def main():
    parser = argparse.ArgumentParser(description="Send sentences or WAV files to aboutness, as one dialog.")
    parser.add_argument("items", nargs="+", metavar="TEXT|FILE.wav")
    parser.add_argument("--url", default="ws://127.0.0.1:2700")
    parser.add_argument("--token")
    arguments = parser.parse_args()
    url = f"{arguments.url}/v1/stream?partials=false"
    headers = {"Authorization": f"Bearer {arguments.token}"} if arguments.token else {}
    try:
        # The events of a long recording wait in memory until all of it is sent.
        with connect(url, additional_headers=headers, max_queue=None, ping_timeout=None) as socket:
            for item in arguments.items:
                send(socket, item)
                show_answers(socket)
    except ConnectionRefusedError:
        sys.exit(f"nothing answers at {arguments.url}; start `aboutness serve`")
    except (OSError, WebSocketException) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
