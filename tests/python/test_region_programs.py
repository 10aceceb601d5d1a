"""Generated forward passes: their values against float64, and all else about their results against PyTorch's."""

import copy

import convfuse
import programs
import pytest
import torch
from models import is_traced


def outcome(model, input):
    """The results and the input afterwards, and all that can be seen of them but their values."""
    given = torch.empty_strided(input.shape, input.stride(), dtype=input.dtype).copy_(input)
    tensors = [*model(given, 0.5), given]
    facts = [(x.shape, x.stride(), x.storage_offset(), x.dtype, x.requires_grad) for x in tensors]
    memories = [x.untyped_storage().data_ptr() for x in tensors]
    sharing = [(memories.index(memory), [x is y for y in tensors]) for x, memory in zip(tensors, memories, strict=True)]
    return [*tensors, *model.buffers()], (facts, sharing, [x._version for x in (given, *model.buffers())])


@torch.no_grad()
def check(seed):
    """Returns whether all of it ran in convfuse."""
    program = programs.generate(seed)
    stock, exact = copy.deepcopy(program.model), copy.deepcopy(program.model).double()
    fast = convfuse.optimize(copy.deepcopy(program.model), strict=True, frozen=seed % 2)
    exec(program.source.replace(".float()", ".double()"), scope := dict(stock.function.__globals__))
    exact.function = scope["forward"]
    try:
        if program.raises:
            with pytest.raises(Exception) as expected:
                outcome(stock, program.input)
            with pytest.raises(expected.type):
                outcome(fast, program.input)
            return False
        for input in (program.input, program.input.clone().neg_()):
            results, facts = outcome(fast, input)
            assert facts == outcome(stock, input)[1]
            for result, wanted in zip(results, outcome(exact, input.double())[0], strict=True):
                torch.testing.assert_close(result.to(wanted.dtype), wanted, rtol=2e-4, atol=2e-4)
    except BaseException as error:
        raise AssertionError(
            f"seed {seed}, input {program.input.shape} {program.input.stride()}:\n{program.source}"
        ) from error
    return is_traced(fast) and not any(row.left for row in convfuse.explain(fast, program.input, 0.5).rows)


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_generated_programs(first):
    assert sum(map(check, range(first, first + 100))) > 55
