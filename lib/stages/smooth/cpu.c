/* The rows are smoothed as later stages read them: see cpu/q8.h. */
#include "smooth.h"

#include "cpu/q8.h"

static gboolean
smooth (PxlTask *base, gpointer source, GError **error)
{
  base->rule = &base->plan->q8.rule;
  base->filled |= PXL_PRODUCT_Q8;
  return pxl_q8_source_open (source, (PxlCpuTask *) base, error);
}

const PxlStageCode pxl_smooth_cpu = { sizeof (PxlQ8Source), smooth,
  pxl_q8_source_clear };
