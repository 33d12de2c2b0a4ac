/* Runs the network's loops for AVX-512 and VNNI through SIMDe, which needs only AVX2. For each set it
 * prints the name, and whether the sums, cells and activations are those of the portable loops. */
#include <simde/x86/avx512.h>

#include <cstdio>
#include <random>
#include <tuple>
#include <vector>

#include "instruction_sets.h"

typedef uint8_t SixteenBytes __attribute__((vector_size(16)));
#define __m512 __v16sf
#define __m512i simde__m512i
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm512_add_epi16 simde_mm512_add_epi16
#define _mm512_dpbusd_epi32 simde_mm512_dpbusd_epi32
#define _mm512_loadu_ps simde_mm512_loadu_ps
#define _mm512_loadu_si512 simde_mm512_loadu_si512
#define _mm512_madd_epi16 simde_mm512_madd_epi16
#define _mm512_maddubs_epi16 simde_mm512_maddubs_epi16
#define _mm512_max_ps simde_mm512_max_ps
#define _mm512_min_ps simde_mm512_min_ps
#define _mm512_set1_epi16 simde_mm512_set1_epi16
#define _mm512_set1_epi32 simde_mm512_set1_epi32
#define _mm512_set1_ps simde_mm512_set1_ps
#define _mm512_storeu_ps simde_mm512_storeu_ps
#define _mm512_storeu_si512 simde_mm512_storeu_si512
/* SIMDe 0.7 lacks these three. */
#define _mm512_cvtepi32_ps(x) __builtin_convertvector((__v16si)(x), __v16sf)
#define _mm512_cvttps_epi32(x) __builtin_convertvector(x, __v16si)
#define _mm512_cvtepi32_epi8(x) (__m128i) __builtin_convertvector(x, SixteenBytes)
/* The compiler must choose no wider instructions, and there is no register for `hide` to name. */
#define target(features) target("avx2")
#define __asm__
#define volatile(...)

#include "arithmetic.h"
#include "products.h"

/* One step of an LSTM on random numbers. The sizes leave a remainder after each kind of block. */
template <class Set> auto step() {
    const int n_rows = 7, n_inputs = 100, width = 44, n_outputs = 4 * width;
    std::mt19937 random(1);
    std::vector<int8_t> tiles(n_outputs * n_inputs);
    std::vector<uint8_t> inputs(n_rows * n_inputs), outputs(width), bytes(n_outputs - 1);
    std::vector<int> starts(n_outputs), sums(n_rows * n_outputs);
    std::vector<float> scales(n_outputs, 4e-4f), biases(n_outputs, 0.1f);
    std::vector<float> cells(width, 0.5f), values(n_outputs);
    for (auto &weight : tiles) weight = int(random() % 33) - 16; /* so that no run overflows */
    for (auto &input : inputs) input = random() % (MAX_BYTE + 1);
    for (auto &start : starts) start = random() % 1000;
    Matrix matrix{tiles.data(), starts.data(), n_inputs, n_outputs, 32};
    Outputs gates{sums.data(), scales.data(), biases.data()};
    Set::call([&](auto set) {
        multiply(set, matrix, inputs.data(), n_rows, sums.data());
        step_cells(set, gates, width, cells.data(), outputs.data());
        rescale(set, gates, n_outputs - 1, values.data());
        quantise(set, values.data(), n_outputs - 1, 0, bytes.data());
    });
    return std::tuple(sums, cells, outputs, values, bytes);
}

int main() {
    auto expected = step<Portable>();
    printf("avx512bw %d\n", step<Avx512>() == expected);
    printf("avxvnni %d\n", step<AvxVnni>() == expected);
    printf("avx512vnni %d\n", step<Avx512Vnni>() == expected);
}
