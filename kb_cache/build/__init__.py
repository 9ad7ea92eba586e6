"""Builds packs. Importers fill a `Staging` folder; `compile_pack` turns that into a pack."""
