"""Seeds that follow a gene's name, so that no result depends on its position or its thread."""

import hashlib


def gene_seed(seed: int, gene: str) -> int:
    """Return a 32-bit seed for one gene."""
    return int.from_bytes(hashlib.sha256(f"{seed}:{gene}".encode()).digest()[:4])
