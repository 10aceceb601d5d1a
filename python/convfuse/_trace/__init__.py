"""Records a module's forward pass as a graph, with the conditions under which that graph stays right.

The user's code never runs here: its bytecode is interpreted, on values that are either exact or opaque. Each
instruction, built-in function and kind of attribute is modelled exactly or ends the trace, and so does any exception.
Whatever is read from outside becomes a guard, which is checked before every call. A forward pass that cannot be traced
simply runs as it is.

From the bottom up: `values` and `guards`; `operations`, `recording` and `tensors` for the graph; `objects`,
`protocols` and `operators` for Python's data model; `bytecode` and `frame` for its code; `functions` and `modules` for
calls, which `tracer` chooses among; `fusion`, `program` and `cache` for the result.
"""
