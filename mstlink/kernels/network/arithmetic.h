/* The network's arithmetic on floats, written once for every instruction set of vectors.h.
 *
 * An activation x is the byte 64 + 32 x, from 0 to 127. Floats meet only +, -, * and /, one at a
 * time, which IEEE 754 rounds alike on every machine.
 *
 * Each loop takes whole vectors from place i on, and leaves the rest to its portable version. */
#ifndef MSTLINK_ARITHMETIC_H
#define MSTLINK_ARITHMETIC_H

#include "vectors.h"

#define ZERO_BYTE 64     /* the byte of the activation 0 */
#define STEPS_PER_ONE 32 /* and how far above it that of 1 is */
#define MAX_BYTE 127

/* One row of a layer's outputs: value = sum * scale + bias. */
struct Outputs {
    const int *sums;
    const float *scales, *biases;
};

template <class Set> LOOP void load_value(typename Set::Floats &x, Outputs outputs, int i) {
    typename Set::Floats scale, bias;
    Set::load(x, outputs.sums + i);
    Set::load(scale, outputs.scales + i);
    Set::load(bias, outputs.biases + i);
    x = x * scale + bias;
}

template <class Set>
LOOP void store_activation(uint8_t *to, const typename Set::Floats &x, int lowest_byte) {
    typename Set::Floats byte = x * (float)STEPS_PER_ONE + (ZERO_BYTE + 0.5f);
    Set::clamp(byte, (float)lowest_byte, MAX_BYTE);
    Set::store(to, byte);
}

/* A Pade approximant, which is within 0.0014 of tanh. It reaches 1 at this limit. */
template <class Set> LOOP void apply_tanh(typename Set::Floats &x) {
    Set::clamp(x, -3.6467f, 3.6467f);
    typename Set::Floats square = x * x;
    x = x * (945.f + square * (105.f + square)) / (945.f + square * (420.f + square * 15.f));
}

template <class Set> LOOP void apply_sigmoid(typename Set::Floats &x) {
    x = 0.5f * x;
    apply_tanh<Set>(x);
    x = 0.5f + 0.5f * x;
}

template <class Set>
LOOP void rescale(Set, Outputs outputs, int count, float *__restrict values, int i = 0) {
    for (typename Set::Floats x; i + Set::WIDTH <= count; i += Set::WIDTH) {
        load_value<Set>(x, outputs, i);
        Set::store(values + i, x);
    }
    if constexpr (Set::WIDTH > 1) rescale(Portable(), outputs, count, values, i);
}

template <class Set>
LOOP void quantise(Set, const float *values, int count, int lowest_byte, uint8_t *__restrict bytes,
                   int i = 0) {
    for (typename Set::Floats x; i + Set::WIDTH <= count; i += Set::WIDTH) {
        Set::load(x, values + i);
        store_activation<Set>(bytes + i, x, lowest_byte);
    }
    if constexpr (Set::WIDTH > 1) quantise(Portable(), values, count, lowest_byte, bytes, i);
}

/* In two loops, so that the CPU has other work while each division finishes. */
template <class Set>
LOOP void step_cells(Set, Outputs gates, int width, float *__restrict cells,
                     uint8_t *__restrict outputs, int first = 0) {
    typename Set::Floats input, forget, candidate, output, cell;
    int i;
    for (i = first; i + Set::WIDTH <= width; i += Set::WIDTH) {
        load_value<Set>(input, gates, i);
        load_value<Set>(forget, gates, width + i);
        load_value<Set>(candidate, gates, 2 * width + i);
        apply_sigmoid<Set>(input);
        apply_sigmoid<Set>(forget);
        apply_tanh<Set>(candidate);
        Set::load(cell, cells + i);
        Set::store(cells + i, forget * cell + input * candidate);
    }
    for (i = first; i + Set::WIDTH <= width; i += Set::WIDTH) {
        Set::load(cell, cells + i);
        load_value<Set>(output, gates, 3 * width + i);
        apply_tanh<Set>(cell);
        apply_sigmoid<Set>(output);
        store_activation<Set>(outputs + i, output * cell, 0);
    }
    if constexpr (Set::WIDTH > 1) step_cells(Portable(), gates, width, cells, outputs, i);
}

/* The values of a layer's outputs. */
static inline void rescale(Outputs outputs, int count, float *values) {
    DISPATCH(rescale, outputs, count, values);
}

/* Rounds values to activations. With ZERO_BYTE as the lowest, this is a ReLU. */
static inline void quantise(const float *values, int count, int lowest_byte, uint8_t *bytes) {
    DISPATCH(quantise, values, count, lowest_byte, bytes);
}

/* One step of an LSTM, from the gates i, f, g and o to new cells and the activations h. */
static inline void step_cells(Outputs gates, int width, float *cells, uint8_t *outputs) {
    DISPATCH(step_cells, gates, width, cells, outputs);
}

#endif
