description: Collection times, from the metadata column named with pseudotime.column=NAME
