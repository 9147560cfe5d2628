"""Steps of the two papers' analyses: embedding, ranking, enrichment and consensus."""
