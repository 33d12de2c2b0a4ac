"""The hot loops: `nogil` Cython on integer arrays. Python checks; kernels trust it."""
