/* The network's innermost loops, in portable C++ and in AVX2, with the same results.
 *
 * An activation x is the byte 64 + 32 x, from 0 to 127. AVX2 adds two products of bytes in 16 bits,
 * and with only seven bits in one operand that sum cannot saturate. Floats meet only +, -, * and /,
 * one at a time, which IEEE 754 rounds alike on every machine. */
#ifndef MSTLINK_ARITHMETIC_H
#define MSTLINK_ARITHMETIC_H

#include "simd.h"

#define ZERO_BYTE 64     /* the byte of the activation 0 */
#define STEPS_PER_ONE 32 /* and how far above it that of 1 is */
#define MAX_BYTE 127
/* Weights are packed in tiles: for each of 16 outputs, the weights of 4 inputs. */
#define TILE_OUTPUTS 16
#define TILE_INPUTS 4

/* A loop that is written once, and that the compiler vectorises for each caller's instructions. */
#if defined(__GNUC__)
#define LOOP __attribute__((always_inline)) static inline
#else
#define LOOP static inline
#endif

LOOP float clamp(float x, float low, float high) {
    x = x > low ? x : low;
    return x < high ? x : high;
}

/* A Pade approximant, which is within 0.0014 of tanh. It reaches 1 at this limit. */
LOOP float quick_tanh(float x) {
    x = clamp(x, -3.6467f, 3.6467f);
    float square = x * x;
    return x * (945 + square * (105 + square)) / (945 + square * (420 + square * 15));
}

LOOP float quick_sigmoid(float x) { return 0.5f + 0.5f * quick_tanh(0.5f * x); }

LOOP uint8_t to_activation(float x, float lowest_byte) {
    return (uint8_t)(int)clamp(x * STEPS_PER_ONE + (ZERO_BYTE + 0.5f), lowest_byte, MAX_BYTE);
}

LOOP void rescale_loop(const int *__restrict sums, const float *__restrict scales,
                       const float *__restrict biases, int count, float *__restrict values) {
    for (int i = 0; i < count; i++) values[i] = (float)sums[i] * scales[i] + biases[i];
}

LOOP void quantise_loop(const float *__restrict values, int count, int lowest_byte,
                        uint8_t *__restrict bytes) {
    for (int i = 0; i < count; i++) bytes[i] = to_activation(values[i], (float)lowest_byte);
}

LOOP void lstm_cells_loop(float *__restrict gates, int width, float *__restrict cells) {
    for (int i = 0; i < width; i++)
        cells[i] = quick_sigmoid(gates[width + i]) * cells[i]
                   + quick_sigmoid(gates[i]) * quick_tanh(gates[2 * width + i]);
    const float *__restrict output_gates = gates + 3 * width;
    for (int i = 0; i < width; i++) gates[i] = quick_sigmoid(output_gates[i]) * quick_tanh(cells[i]);
}

#ifdef AVX2
/* 16 outputs of each of ROWS rows, whose sums stay in registers. */
template <int ROWS>
AVX2 void multiply_tiles_avx2(const int8_t *tiles, const int *starts, int n_inputs, int n_outputs,
                              const uint8_t *inputs, int *sums) {
    const __m256i ones = _mm256_set1_epi16(1);
    __m256i low[ROWS], high[ROWS];
    for (int row = 0; row < ROWS; row++) low[row] = LOAD(starts), high[row] = LOAD(starts + 8);
    for (int i = 0; i < n_inputs; i += TILE_INPUTS, tiles += TILE_INPUTS * TILE_OUTPUTS) {
        __m256i low_weights = LOAD(tiles), high_weights = LOAD(tiles + 32);
        for (int row = 0; row < ROWS; row++) {
            int four;
            memcpy(&four, inputs + row * n_inputs + i, sizeof four);
            __m256i x = _mm256_set1_epi32(four);
            low[row] = ADD(low[row], _mm256_madd_epi16(_mm256_maddubs_epi16(x, low_weights), ones));
            high[row] =
                ADD(high[row], _mm256_madd_epi16(_mm256_maddubs_epi16(x, high_weights), ones));
        }
    }
    for (int row = 0; row < ROWS; row++, sums += n_outputs)
        STORE(sums, low[row]), STORE(sums + 8, high[row]);
}

AVX2 void multiply_avx2(const int8_t *tiles, const int *starts, int n_inputs, int n_outputs,
                        const uint8_t *inputs, int n_rows, int *sums) {
    for (int j = 0; j < n_outputs; j += TILE_OUTPUTS) {
        int row = 0;
        for (; row + 4 <= n_rows; row += 4)
            multiply_tiles_avx2<4>(tiles + j * n_inputs, starts + j, n_inputs, n_outputs,
                                   inputs + row * n_inputs, sums + row * n_outputs + j);
        for (; row < n_rows; row++)
            multiply_tiles_avx2<1>(tiles + j * n_inputs, starts + j, n_inputs, n_outputs,
                                   inputs + row * n_inputs, sums + row * n_outputs + j);
    }
}

AVX2 void rescale_avx2(const int *sums, const float *scales, const float *biases, int count,
                       float *values) {
    rescale_loop(sums, scales, biases, count, values);
}

AVX2 void quantise_avx2(const float *values, int count, int lowest_byte, uint8_t *bytes) {
    quantise_loop(values, count, lowest_byte, bytes);
}

AVX2 void lstm_cells_avx2(float *gates, int width, float *cells) {
    lstm_cells_loop(gates, width, cells);
}
#endif

/* sums[row][j] = starts[j] + the sum over i of inputs[row][i] * weight[j][i]. The numbers of inputs
 * and outputs are multiples of a tile's. */
static inline void multiply(const int8_t *tiles, const int *starts, int n_inputs, int n_outputs,
                            const uint8_t *inputs, int n_rows, int *sums) {
    DISPATCH(multiply_avx2(tiles, starts, n_inputs, n_outputs, inputs, n_rows, sums));
    for (int j = 0; j < n_outputs; j += TILE_OUTPUTS)
        for (int row = 0; row < n_rows; row++) {
            const int8_t *w = tiles + j * n_inputs;
            const uint8_t *x = inputs + row * n_inputs;
            int totals[TILE_OUTPUTS];
            memcpy(totals, starts + j, sizeof totals);
            for (int i = 0; i < n_inputs; i += TILE_INPUTS, x += TILE_INPUTS)
                for (int k = 0; k < TILE_OUTPUTS; k++, w += TILE_INPUTS)
                    totals[k] += (int16_t)(x[0] * w[0] + x[1] * w[1])
                                 + (int16_t)(x[2] * w[2] + x[3] * w[3]);
            memcpy(sums + row * n_outputs + j, totals, sizeof totals);
        }
}

/* values = sums * scales + biases */
static inline void rescale(const int *sums, const float *scales, const float *biases, int count,
                           float *values) {
    DISPATCH(rescale_avx2(sums, scales, biases, count, values));
    rescale_loop(sums, scales, biases, count, values);
}

/* Rounds values to activations. With ZERO_BYTE as the lowest, this is a ReLU. */
static inline void quantise(const float *values, int count, int lowest_byte, uint8_t *bytes) {
    DISPATCH(quantise_avx2(values, count, lowest_byte, bytes));
    quantise_loop(values, count, lowest_byte, bytes);
}

/* One step of an LSTM's cells, from the gates i, f, g and o. Its outputs replace the gate i. */
static inline void lstm_cells(float *gates, int width, float *cells) {
    DISPATCH(lstm_cells_avx2(gates, width, cells));
    lstm_cells_loop(gates, width, cells);
}

#endif
