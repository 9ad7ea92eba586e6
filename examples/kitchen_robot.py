"""A household robot that keeps only the ontology of the moment in its head, and asks it where things are.

python examples/kitchen_robot.py
python examples/kitchen_robot.py "fetch the watering can" recording.wav
"""

import asyncio
import sys
from pathlib import Path

from rdflib import RDFS, Graph, Namespace, URIRef

from aboutness import Dialog, Pipeline

HOME = Namespace("https://example.org/home#")
SCRIPT = [
    "take uhm the apple err the orange from the kitchen",
    "and a cup for my tea",
    "the roses in the garden need the watering can",
    "now wash my shirts, and use some detergent",
    "who won the football match last night",
]


class Robot:
    def __init__(self, pipeline):
        self.pipeline = pipeline
        self.loaded = set()
        self.knowledge = Graph()

    def hear(self, event):
        print(f"> {event.text}")
        selected = [candidate for candidate in event.domains if candidate.selected]
        if not selected:
            print("  That is outside what I know.")
            return
        if (names := {candidate.name for candidate in selected}) != self.loaded:
            self.loaded, self.knowledge = names, self.pipeline.ontology(event)
            print(f"  [switched to {' + '.join(sorted(names))}: {len(self.knowledge)} triples]")
        for thing in (URIRef(iri) for candidate in selected for iri in candidate.iris):
            if place := self.place_of(thing):
                print(f"  The {self.name(thing)} is in the {self.name(place)}.")

    def place_of(self, thing):
        """A thing is kept where its nearest kind is."""
        kinds = self.knowledge.transitive_objects(thing, RDFS.subClassOf)
        return next((place for kind in kinds for place in self.knowledge.objects(kind, HOME.keptIn)), None)

    def name(self, thing):
        return self.knowledge.value(thing, RDFS.label)


async def main():
    with Pipeline(domains=Path(__file__).parent / "ontologies") as pipeline:
        robot, dialog = Robot(pipeline), Dialog("kitchen-robot")
        for item in sys.argv[1:] or SCRIPT:
            if item.lower().endswith((".wav", ".ogg", ".flac", ".mp3")):
                async for event in pipeline.listen(item, dialog):
                    robot.hear(event)
            else:
                robot.hear(pipeline.label(item, dialog))


if __name__ == "__main__":
    asyncio.run(main())
