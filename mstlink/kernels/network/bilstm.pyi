from mstlink.corpora.arrays import Array, Ints
from mstlink.kernels.network.dense import DenseKernel

def embed(table: Array, unit: float, width: int, rows: Ints) -> Array: ...
def run_layer(
    forward: DenseKernel, backward: DenseKernel, inputs: Array, bounds: Ints, residual: bool
) -> Array: ...
