"""A piece of a region as one node of PyTorch's autograd graph, on the CPU.

While the piece is lowered, `flow` follows which values need gradients, `builder` spells operations so that their
derivatives are PyTorch's, `draws` moves random numbers in front of the native call, and `sight` says whether it may
have several results. `node` is the autograd function. It saves what `inputs` keeps, and runs the native `passes`, or a
`replay` where those do not suffice.
"""
