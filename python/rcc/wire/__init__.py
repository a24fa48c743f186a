"""What crosses to a helper: `records` are the nouns, `calls` the verbs, `frames` the bytes."""
