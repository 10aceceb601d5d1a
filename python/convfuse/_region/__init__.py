"""Runs consecutive nodes of an FX graph in one native call.

`partition` finds the regions of a graph by its nodes' names alone. With each new signature of its inputs, a `region` is
lowered as far as its nodes allow. That gives a piece; the node that ended it starts the next piece, or runs in PyTorch.

From the bottom up: `builder` adds to a native graph, `tensors` and `scope` give its values PyTorch's shapes and
strides, and `rules` say what each operation does to those. `lowering` applies the rules, `pieces` run the result, and
`signatures` remember it. `code` writes nodes out as Python, and `accounts` tell `explain` what became of them.
"""
