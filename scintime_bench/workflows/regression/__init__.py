"""The regression gate: record a sweep's scores, and judge a rerun against them."""
