"""aboutness schema"""

import json

from middleware.cli.console import print_json


def command() -> None:
    """Print the JSON Schema of every message."""
    from middleware.schema import json_schema

    print_json(json.dumps(json_schema(), indent=2))
