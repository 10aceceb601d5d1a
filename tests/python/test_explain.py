"""What `explain` and `optimize` tell someone who is new to convfuse."""

import convfuse
import pytest
from models import Block
from torch import nn


class Pipeline:
    def __init__(self):
        self.text, self.vae, self.extras = nn.Linear(2, 2), Block().eval(), {"up": [nn.Conv2d(4, 2, 1)]}
        self.itself, self.vocabulary = self, dict.fromkeys(range(1000))

    @property
    def costly(self):
        raise AssertionError("a property ran")

    def __call__(self, x):
        return self.extras["up"][0](self.vae(x))


@pytest.mark.parametrize(
    ("call", "ending"),
    [
        (
            lambda: convfuse.optimize(Pipeline()),
            "convfuse.optimize(model.vae); convfuse.optimize(model.extras['up'][0])",
        ),
        (lambda: convfuse.restore([Block()]), "changed in place: convfuse.restore(model[0])"),
        (lambda: convfuse.optimize({"head": nn.Linear(2, 2)}), "None of its modules has a convolution: model['head']"),
        (lambda: convfuse.optimize(Block().forward), "on the Block itself, which covers its methods"),
        (lambda: convfuse.optimize(3), "must be a torch.nn.Module"),
    ],
)
def test_what_is_no_module_is_told_what_to_call(call, ending):
    with pytest.raises(TypeError) as error:
        call()
    assert str(error.value).endswith(ending)
