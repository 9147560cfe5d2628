description: The one that the dataset names
