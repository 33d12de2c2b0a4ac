from libc.stdint cimport uint8_t, uint32_t

cdef extern from "simd.h" nogil:
    enum:
        LANES
        BUCKETS

    const int use_avx2
    void prefetch(const void* address)
    void hash_row(const uint32_t* word, const uint32_t* seeds, const int* depths,
                  const uint32_t* steps, int blocks, uint32_t* row)
    float sum_hashed(const float* weights, int shift, const uint32_t* a, const uint32_t* b,
                     const uint32_t* c, const uint32_t* d, int width)
    float dot_counts(const float* weights, const float* upper, const float* lower, float cap,
                     int width)
    float sum_buckets(const float* weights, const uint8_t* codes, int count)
    void add_rows(const float* weights, const uint32_t* slots, int count, int width, float* sums)
