"""Listens to this machine's microphone and says what the talk is about, with no server.

python examples/microphone.py
"""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path

from aboutness import Dialog, Microphone, Pipeline, SpeechError


async def main():
    microphone = Microphone(sys.argv[1] if len(sys.argv) > 1 else None)  # a name from `aboutness devices`
    microphone.check()
    with Pipeline(domains=Path(__file__).parent / "domains") as pipeline:
        await pipeline.load_recogniser()
        print("Listening. Ctrl-C ends.", flush=True)
        async for event in pipeline.listen(microphone, Dialog()):
            print(event.text)
            print("  topics:", ", ".join(topic.label for topic in event.topics[:3]))
            print("  expects:", ", ".join(term.term for term in event.vocabulary[:8]))
            print("  domain:", event.domain or "none", flush=True)


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(main())
    except SpeechError as error:
        sys.exit(str(error))
