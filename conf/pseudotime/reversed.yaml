description: A control; the given pseudotime, run backwards
