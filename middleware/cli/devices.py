"""aboutness devices"""

import json
from dataclasses import asdict

from middleware.cli import options
from middleware.cli.console import print_json, printable


def command(as_json: options.Json = False) -> None:
    """List the microphones."""
    from asr import microphone

    microphone.find(None)  # says so if there is none
    for device in microphone.devices():
        if as_json:
            print_json(json.dumps(asdict(device)))
        else:
            details = f"{device.rate} Hz, {device.channels} channel{'s' * (device.channels > 1)}"
            print(f"{device.index:3}  {printable(device.name)}  ({details}{', default' * device.default})")
