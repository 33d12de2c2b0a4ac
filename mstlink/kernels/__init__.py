"""The hot loops: `nogil` Cython on integer arrays. Their callers check the input."""
