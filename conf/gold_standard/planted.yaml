description: The network that a simulated dataset was made from
builder: planted
