"""Labelling with a SPARQL endpoint that accepts connections and never answers, against labelling with none.

python -m benchmarks.stalled
"""

import argparse
import random
import socket
import sys
import time
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from aboutness import Pipeline

TOLERANCE = 1.05
FRAMES = [
    "please bring the {} from the kitchen and put it on the table",
    "how much does a {} cost at the shop near the station",
    "i was reading about the {} last night and i want to know more",
    "play some music by {} in the living room",
]
KNOWN = ["apple", "guitar", "bicycle", "teapot", "jaguar", "camera"]


def utterances(count: int, chance: random.Random) -> list[str]:
    """Every other one has a name never heard before, which is a look-up."""

    def unknown() -> str:
        return "".join(chance.choice("bdfklmprtvz") + chance.choice("aeiou") for _ in range(4))

    return [
        chance.choice(FRAMES).format(unknown() if at % 2 else chance.choice(KNOWN)) for at in range(count)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--utterances", type=int, default=3000)
    options, chance = parser.parse_args(), random.Random(0)
    with (
        socket.create_server(("127.0.0.1", 0)) as endpoint,
        TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        Pipeline() as plain,
        Pipeline(sparql=f"http://127.0.0.1:{endpoint.getsockname()[1]}/sparql", cache=cache) as stalled,
    ):
        # Two sessions of one model can differ by several percent, which is not what is measured here.
        stalled.interpreter.labeller.encoder = plain.interpreter.labeller.encoder
        times: dict[Pipeline, list[float]] = {plain: [], stalled: []}
        for text in utterances(options.utterances, chance):
            for pipeline in chance.sample(list(times), 2):  # in turns, so that both meet the same noise
                start = time.perf_counter()
                pipeline.label(text)
                times[pipeline].append(1000 * (time.perf_counter() - start))
        endpoint.settimeout(5)
        with endpoint.accept()[0] as connection:
            if b"query=" not in connection.recv(1000):
                sys.exit("the endpoint was never asked")
    for name, pipeline in (("no endpoint", plain), ("stalled endpoint", stalled)):
        taken = times[pipeline]
        print(
            f"{name:<17} median {median(taken):.2f} ms, 99th percentile {quantiles(taken, n=100)[98]:.2f} ms"
        )
    ratio = median(times[stalled]) / median(times[plain])
    print(f"ratio of the medians: {ratio:.3f}")
    sys.exit(ratio > TOLERANCE)


if __name__ == "__main__":
    main()
