description: Counts simulated along a trajectory from a planted network, at any size
source: simulator
gold_standard: planted
