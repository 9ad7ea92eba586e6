"""What is known: the pack, its builder, the sentence encoder and the DBpedia cache."""
