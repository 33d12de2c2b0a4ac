from libc.stdint cimport int8_t, uint8_t

cdef extern from "products.h" nogil:
    enum:
        TILE_OUTPUTS, TILE_INPUTS, TILE_SIZE

    cdef struct Matrix:
        const int8_t* tiles
        const int* starts
        Py_ssize_t n_inputs, n_outputs, run

    void multiply(Matrix matrix, const uint8_t* inputs, int n_rows, int* sums)
    double multiply_in_registers(int rounds)

cdef extern from "arithmetic.h" nogil:
    enum:
        ZERO_BYTE, STEPS_PER_ONE, MAX_BYTE

    cdef struct Outputs:
        const int* sums
        const float* scales
        const float* biases

    float clamped(float x, float low, float high)
    void rescale(Outputs outputs, int count, float* values)
    void quantise(const float* values, int count, int lowest_byte, uint8_t* bytes)
    void step_cells(Outputs gates, int width, float* cells, uint8_t* outputs)
