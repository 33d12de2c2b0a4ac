"""The hot loops: `nogil` Cython on integer arrays. Python checks and allocates; kernels trust it."""
