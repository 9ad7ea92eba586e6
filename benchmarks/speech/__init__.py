"""Speech beside stock faster-whisper: accuracy.py and speed.py."""
