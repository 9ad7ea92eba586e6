"""The importer of the open sources behind the default pack."""
