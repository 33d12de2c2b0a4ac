from libc.stdint cimport int8_t, uint8_t

cdef extern from "arithmetic.h" nogil:
    enum:
        ZERO_BYTE, STEPS_PER_ONE, MAX_BYTE, TILE_OUTPUTS, TILE_INPUTS

    float clamp(float x, float low, float high)
    void multiply(const int8_t* tiles, const int* starts, int n_inputs, int n_outputs,
                  const uint8_t* inputs, int n_rows, int* sums)
    void rescale(const int* sums, const float* scales, const float* biases, int count,
                 float* values)
    void quantise(const float* values, int count, int lowest_byte, uint8_t* bytes)
    void lstm_cells(float* gates, int width, float* cells)
