/* Lets one text be a work-group's code on an OpenCL device, and loops over
 * vectors on the CPU. Each pass of PXL_SHARE_OUT() is independent of the others,
 * and all sums are taken in one order, so both give the same bits.
 *
 * A PxlLanes is one float on a device, and as many as a vector holds on the CPU.
 * Conditions on it are PxlMasks. */
#ifndef PXL_TEAM_H
#define PXL_TEAM_H

#include "../common/doubles.h"

/* A sum over cells is taken in so many parts, each of every 32nd cell. Then the
 * second half of the parts is added to the first, until one is left. */
#define PXL_N_PARTS 32u

#ifdef __OPENCL_VERSION__
#define PXL_LOCAL local
#define PXL_TEAM_SIZE GROUP_SIZE
#define PXL_TEAM_RANK ((guint32) get_local_id (0))
/* The fence is global too, since a task and its spots are read and then written
 * in place. */
#define PXL_MEET() barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
/* For short loops whose bounds are often constant. */
#define PXL_UNROLL_IF_CONSTANT
/* For those over sums, which stay in registers only then. */
#define PXL_UNROLL_SUMS PXL_UNROLL
#define PXL_UNROLL_SUMS_ON_CPU

#define PXL_LANES 1u
typedef float PxlLanes;
typedef int PxlMask;
#define PXL_LANE_NUMBERS 0.0f
#define pxl_load_lanes(from) (*(from))
#define pxl_store_lanes(to, lanes) (*(to) = (lanes))
#define pxl_lanes_of(number) ((float) (number))
#define pxl_choose_lanes(holds, a, b) ((holds) ? (a) : (b))
#define pxl_bits_of_lanes(lanes) as_int (lanes)
#define pxl_lanes_of_bits(bits) as_float (bits)
#define pxl_add_up_lanes(lanes) (lanes)

#else
#include <string.h>

#define PXL_LOCAL
#define PXL_TEAM_SIZE 1u
#define PXL_TEAM_RANK 0u
#define PXL_MEET() (void) 0
#define PXL_UNROLL_IF_CONSTANT _Pragma ("GCC unroll 6")
#define PXL_UNROLL_SUMS _Pragma ("GCC unroll 21")
#define PXL_UNROLL_SUMS_ON_CPU PXL_UNROLL_SUMS

#if defined(__AVX512F__)
#define PXL_LANES 16u
#elif defined(__AVX2__)
#define PXL_LANES 8u
#else
#define PXL_LANES 4u
#endif
typedef float PxlLanes __attribute__ ((vector_size (4 * PXL_LANES)));
typedef gint32 PxlMask __attribute__ ((vector_size (4 * PXL_LANES)));
#define PXL_LANE_NUMBERS \
  pxl_load_lanes (       \
      (const float[]){ 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 })
#define pxl_lanes_of(number) ((float) (number) - (PxlLanes){ 0 })
#define pxl_bits_of_lanes(lanes) ((PxlMask) (lanes))
#define pxl_lanes_of_bits(bits) ((PxlLanes) (bits))

PXL_INLINE PxlLanes
pxl_load_lanes (const float *from)
{
  PxlLanes lanes;

  memcpy (&lanes, from, sizeof lanes);
  return lanes;
}

PXL_INLINE void
pxl_store_lanes (float *to, PxlLanes lanes)
{
  memcpy (to, &lanes, sizeof lanes);
}

PXL_INLINE PxlLanes
pxl_choose_lanes (PxlMask holds, PxlLanes a, PxlLanes b)
{
  return (PxlLanes) (((PxlMask) a & holds) | ((PxlMask) b & ~holds));
}

PXL_INLINE float
pxl_add_up_lanes (PxlLanes lanes)
{
  float __attribute__ ((vector_size (16))) quads[PXL_LANES / 4];

  memcpy (quads, &lanes, sizeof quads);
  for (guint32 n = PXL_LANES / 8; n > 0; n /= 2)
    for (guint32 i = 0; i < n; i++)
      quads[i] += quads[n + i];
  return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}
#endif

#define PXL_IS_LEADER (PXL_TEAM_RANK == 0)
#define PXL_SHARE_OUT(i, n) \
  for (guint32 i = PXL_TEAM_RANK; i < (n); i += PXL_TEAM_SIZE)
/* The same with @i as the first of some lanes. */
#define PXL_SHARE_OUT_LANES(i, n)                      \
  for (guint32 i = PXL_TEAM_RANK * PXL_LANES; i < (n); \
       i += PXL_TEAM_SIZE * PXL_LANES)

PXL_INLINE float
pxl_add_up_parts (PXL_LOCAL const float *parts)
{
  PxlLanes sums[PXL_N_PARTS / PXL_LANES];

  PXL_UNROLL
  for (guint32 i = 0; i < PXL_N_PARTS / PXL_LANES; i++)
    sums[i] = pxl_load_lanes (&parts[(guint64) i * PXL_LANES]);
  PXL_UNROLL
  for (guint32 n = PXL_N_PARTS / PXL_LANES / 2; n > 0; n /= 2) {
    PXL_UNROLL
    for (guint32 i = 0; i < n; i++)
      sums[i] += sums[n + i];
  }
  return pxl_add_up_lanes (sums[0]);
}

#endif
