/* Lets the headers in this folder compile both as C and as OpenCL C. */
#ifndef PXL_TYPES_H
#define PXL_TYPES_H

#ifdef __OPENCL_VERSION__
typedef char gint8;
typedef uchar guint8;
typedef ushort guint16;
typedef int gint32;
typedef uint guint32;
typedef long gint64;
typedef ulong guint64;
#define G_MAXINT32 INT_MAX
#define KERNEL(items) \
  kernel __attribute__ ((reqd_work_group_size (items, 1, 1))) void
#define PXL_GLOBAL global
#define PXL_CONSTANT constant
#define PXL_UNROLL _Pragma ("unroll")
/* For long loops. Unrolled, they keep a GPU's loads in flight together, but
 * only slow down the build for any other device. */
#ifdef IS_GPU
#define PXL_UNROLL_ON_GPU PXL_UNROLL
#else
#define PXL_UNROLL_ON_GPU _Pragma ("unroll 1")
#endif
/* For loops that a GPU shares out, and in which much is constant for a CPU. */
#define PXL_UNROLL_ON_CPU
#define pxl_popcount(word) popcount (word)
#define pxl_lowest_bit(word) (31u - clz ((word) & (0u - (word))))
#define pxl_bit_length(word) (32u - clz (word))
#else
#include <glib.h>
#define PXL_CONSTANT static const
#define PXL_GLOBAL
#define PXL_UNROLL
#define PXL_UNROLL_ON_CPU _Pragma ("GCC unroll 16")
#define pxl_popcount(word) ((guint32) __builtin_popcount (word))
#define pxl_lowest_bit(word) ((guint32) __builtin_ctz (word))
#define pxl_bit_length(word) (32u - (guint32) __builtin_clz (word))
#endif

#define PXL_INLINE static inline __attribute__ ((always_inline))

#ifdef PXL_SIMULATOR
/* Oclgrind lacks the intrinsics that its optimiser makes of the usual minimum
 * and maximum, and of inlined functions that return 256-bit integers. */
#define PXL_UINT256_INLINE static __attribute__ ((noinline))
#define PXL_BUILT_IN(f, a, b) \
  f ((__typeof__ ((a) + (b))) (a), (__typeof__ ((a) + (b))) (b))
#define PXL_MIN(a, b) PXL_BUILT_IN (min, a, b)
#define PXL_MAX(a, b) PXL_BUILT_IN (max, a, b)
#define PXL_ABS(a) abs (a)
#else
#define PXL_UINT256_INLINE PXL_INLINE
#define PXL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PXL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PXL_ABS(a) ((a) < 0 ? -(a) : (a))
#endif

/* Selected pixels travel between stages as a bitmap of 32-bit words, with the
 * leftmost pixel in the lowest bit. Words start at multiples of this in x. */
#define PXL_WORD_PIXELS 32u

#endif
