description: The network that the simulator planted
builder: planted
