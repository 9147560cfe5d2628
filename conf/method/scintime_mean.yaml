description: The mean of scInTime's window networks, in place of their slopes
adapter: scintime
params: {summary: mean}
