"""A dialog manager that gets utterances over MQTT and hands each to the skill of its domain.

aboutness serve --domains examples/domains --mqtt mqtt://127.0.0.1
python examples/dialog_manager.py

It needs only paho-mqtt, and publishes its answers on robot/DIALOG/say.
"""

import argparse
import json
import sys
from collections import deque
from contextlib import suppress

from paho.mqtt import client as mqtt


def things(event):
    return ", ".join(sense["text"] for sense in event["senses"]) or "that"


SKILLS = {
    "coffee": lambda event: f"Coming up: {things(event)}.",
    "kitchen": lambda event: f"Off to the kitchen, to see about {things(event)}.",
    "lights": lambda event: "Adjusting the lights.",
    "music": lambda event: f"Looking through the records for {things(event)}.",
    "weather": lambda event: "Fetching the forecast.",
}

seen = deque(maxlen=1000)


def no_skill(event):
    """Even with no domain there are topics, so the robot can show that it understood."""
    subject = event["topics"][0]["label"].lower() if event["topics"] else "that"
    return f"Sorry, I cannot help with {subject}."


def on_connect(client, _userdata, _flags, reason, _properties):
    if reason.is_failure:
        sys.exit(f"the broker says: {reason}")
    client.subscribe("aboutness/dialogs/+/utterance", qos=1)


def on_message(client, _userdata, message):
    event, dialog = json.loads(message.payload), message.topic.split("/")[2]
    if event["id"] in seen:  # after a broken connection, an event may come twice
        return
    seen.append(event["id"])
    answer = SKILLS.get(event["domain"], no_skill)(event)
    print(f"{dialog} -> {event['domain'] or 'no skill'}: {answer}", flush=True)
    client.publish(f"robot/{dialog}/say", answer, qos=1)


def main():
    parser = argparse.ArgumentParser(description="Route the utterances on an MQTT broker by their domain.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=1883)
    arguments = parser.parse_args()
    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.on_connect, client.on_message = on_connect, on_message
    client.on_subscribe = lambda *_: print("Waiting for utterances. Ctrl-C ends.", flush=True)
    try:
        client.connect(arguments.host, arguments.port)
    except OSError as error:
        sys.exit(f"no broker at {arguments.host} port {arguments.port} ({error}); start mosquitto")
    with suppress(KeyboardInterrupt):
        client.loop_forever()


if __name__ == "__main__":
    main()
