"""Carries events to other systems: MQTT, webhooks, Rasa, ROS 2 and the user's own."""
