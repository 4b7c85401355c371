/* The colour gate as a kernel's argument. */
#pragma once

#include "colour-gate.h"
#include "opencl/run.h"

/* Its offsets count from the start of the buffer that holds the run's frame. */
static inline PxlGate
pxl_gate_for_device (const PxlOpenclRun *run)
{
  PxlGate gate = pxl_gate_for (run->parent.plan);

  for (guint c = 0; c < 3; c++)
    gate.plane_offset_bytes[c] =
        (guint32) run->inputs.frame.offset_bytes[gate.samples[c].plane];
  return gate;
}
