description: The method's own choice; markers for ONIDsc if the dataset has them, else given
