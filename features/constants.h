/* The numbers on which the templates' compiler, in Python, and the kernels must agree.
 * constants.pxd declares them to Cython, and constants.pyx exports them to Python. */
#ifndef MSTLINK_CONSTANTS_H
#define MSTLINK_CONSTANTS_H

#define LANES 8       /* templates that one vector instruction hashes or scores */
#define BUCKETS 32    /* weights per dimension of a link vector; the last is for unknown links */
#define GRADES 16     /* levels of a link's frequency, in powers of 2 */
#define MAX_OFFSET 3  /* how far from its word a template may look */
#define LENGTHS 7     /* bins of an arc's length: 1, 2, 3, 4, 5, 6-10 and 11+ */
#define DISTANCES 14  /* those bins on each of the two sides */
#define PAIR_WIDTH 32 /* the pruner's weights per pair of tags: DISTANCES + 2 sides * 9 counts */

/* The value of every attribute where there is no word. Saved models depend on these. */
#define BEFORE_VALUE 0x1b873593 /* before the sentence */
#define AFTER_VALUE 0x2c1b3c6d  /* after the sentence */
#define ROOT_VALUE 0x297a2d39   /* the artificial root */
#define NOBODY_VALUE 0x632be5ab /* a sibling or other relative that does not exist */

/* The kinds of part into which a tree's score is factored, and their sections in template files. */
typedef enum { ARC, SIBLING, OUTERMOST, GRANDPARENT, CROSSING, PART_KINDS } PartKind;
static const char *const PART_NAMES[PART_KINDS] = {"arc", "sibling", "outermost", "grandparent",
                                                   "crossing"};

/* 1 to LENGTHS, for two different words. corpora/distances.py has the same bins in NumPy. */
static inline int length_bin(int head, int child) {
    int length = child > head ? child - head : head - child;
    return (length < 6 ? length : 6) + (length > 10);
}

/* 0 to 6 for a child on the left of its head, and 7 to 13 for one on the right. */
static inline int distance_bin(int head, int child) {
    return length_bin(head, child) - 1 + LENGTHS * (child > head);
}

#endif
