"""Helpers that tests of every package share."""

import os
import shutil
import socket

import pytest


def require(program):
    """The path of a program that the test needs. Missing, it fails in CI and is a named skip elsewhere."""
    path = shutil.which(program) or shutil.which(program, path="/usr/sbin")
    if path is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{program} is not installed")
    return path


def free_port():
    """A loopback port for a program that cannot pick its own."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
