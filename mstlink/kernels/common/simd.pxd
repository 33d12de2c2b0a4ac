from libc.stdint cimport int8_t, int16_t, uint8_t, uint32_t

cdef extern from "simd.h" nogil:
    enum:
        SPANS

    void prefetch(const void* address)
    void hash_row(const uint32_t* word, const uint32_t* seeds, const int* depths,
                  const int* offsets, const uint32_t* multipliers, int blocks, uint32_t* row)
    void find_slots(int shift, const uint32_t* a, const uint32_t* b, const uint32_t* c,
                    const uint32_t* d, int width, uint32_t* slots)
    void running_sums(const int8_t* weights, const uint32_t* slots, int blocks, int* sums)
    int dot_counts(const int8_t* weights, const int16_t* upper, const int16_t* lower, int cap,
                   int width)
    int sum_buckets(const int8_t* weights, const uint8_t* codes, int count)
    void add_rows(const int8_t* weights, const uint32_t* slots, int count, int width, int* sums)
    void max_plus(int16_t* best, const int16_t* a, int a_step, const int16_t* b, int b_step,
                  int count)
