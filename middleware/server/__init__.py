"""The server: who may connect, how much it takes on, and the protocols that it speaks."""
