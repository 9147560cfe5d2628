description: Summed log expression of the dataset's markers, ascending
