"""The instruction sets that this CPU has, and how fast the one in use could multiply bytes."""

from mstlink.kernels.network.arithmetic cimport multiply_in_registers

from time import thread_time

cdef extern from "instruction_sets.h":
    enum:
        N_INSTRUCTION_SETS

    const char** INSTRUCTION_SET_NAMES
    const int instruction_set
    bint cpu_has(int number)

cdef enum:
    ROUNDS = 5_000_000  # some hundredths of a second

IN_USE = INSTRUCTION_SET_NAMES[instruction_set].decode()
AVAILABLE = [
    INSTRUCTION_SET_NAMES[number].decode()
    for number in range(<int>N_INSTRUCTION_SETS)
    if cpu_has(number)
]


def peak_rate():
    """Products of bytes in a second of CPU time, in a loop that reads no memory.

    Portable code has no such loop, and gives None.
    """
    start = thread_time()
    n_products = multiply_in_registers(ROUNDS)
    if n_products == 0:
        return None
    return n_products / (thread_time() - start)
