/* The rows are smoothed as later stages read them: see cpu/fine.h. */
#include "smooth.h"

#include "cpu/fine.h"

static gboolean
smooth (PxlRun *base, gpointer source, GError **error)
{
  base->rule = &base->plan->fine.rule;
  base->filled |= PXL_SLOT_FINE;
  return pxl_fine_source_open (source, (PxlCpuRun *) base, error);
}

const PxlStageCode pxl_smooth_cpu = { sizeof (PxlFineSource), smooth,
  pxl_fine_source_clear };
