from mstlink.corpora.arrays import Array

class MaxMarginals:
    def of(self, arc: Array) -> Array: ...
