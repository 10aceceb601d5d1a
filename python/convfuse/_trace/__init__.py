"""Records a module's forward pass as a graph, with the conditions under which that graph stays right.

`torch.fx` would run the user's code on the user's objects: its side effects would happen once and never again, and
whatever it read would be frozen unseen. Here the code runs in a sandbox. Its globals, closures, arguments and `self`
are stand-ins, so each read becomes a guard that is checked before every call, and anything that could have an effect
outside stops the trace before it happens. A forward pass that cannot be traced simply runs as it is.
"""
