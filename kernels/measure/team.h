/* Lets one text be a work-group's code on an OpenCL device, and plain loops on
 * the CPU. Each pass of PXL_SHARE_OUT() is independent of the others, and all
 * sums are taken in one order, so both give the same bits. */
#ifndef PXL_TEAM_H
#define PXL_TEAM_H

#ifdef __OPENCL_VERSION__
#include "../common/doubles.h"

#define PXL_LOCAL local
#define PXL_SHARE_OUT(i, n) \
  for (guint32 i = (guint32) get_local_id (0); i < (n); i += GROUP_SIZE)
#define PXL_IS_LEADER (get_local_id (0) == 0)
/* The fence is global too, since a task and its spots are read and then written
 * in place. */
#define PXL_MEET() barrier (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* Four neighbouring cells of a row. */
typedef float4 PxlQuad;
#define pxl_load_quad(from) vload4 (0, from)
#define pxl_quad_of(number) ((float4) (number))
#define pxl_larger_quad(a, b) fmax (a, b)
#define pxl_add_up_quad(quad) \
  (((gdouble) (quad).x + (quad).y) + ((gdouble) (quad).z + (quad).w))

#else
#include <string.h>

#include "../common/doubles.h"

#define PXL_LOCAL
#define PXL_SHARE_OUT(i, n) for (guint32 i = 0; i < (n); i++)
#define PXL_IS_LEADER 1
#define PXL_MEET() (void) 0

typedef float PxlQuad __attribute__ ((vector_size (16)));

PXL_INLINE PxlQuad
pxl_load_quad (const float *from)
{
  PxlQuad quad;

  memcpy (&quad, from, sizeof quad);
  return quad;
}

PXL_INLINE PxlQuad
pxl_quad_of (float number)
{
  return (PxlQuad){ number, number, number, number };
}

PXL_INLINE PxlQuad
pxl_larger_quad (PxlQuad a, PxlQuad b)
{
  typedef gint32 Bits __attribute__ ((vector_size (16)));
  Bits is_a = a > b;

  return (PxlQuad) (((Bits) a & is_a) | ((Bits) b & ~is_a));
}

PXL_INLINE gdouble
pxl_add_up_quad (PxlQuad quad)
{
  return ((gdouble) quad[0] + quad[1]) + ((gdouble) quad[2] + quad[3]);
}
#endif

#endif
