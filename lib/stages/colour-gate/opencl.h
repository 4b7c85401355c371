/* The colour gate as a kernel's argument. */
#pragma once

#include "colour-gate.h"
#include "opencl/task.h"

/* Its offsets count from the start of the buffer that holds the task's frame. */
static inline PxlGate
pxl_gate_for_device (const PxlOpenclTask *task)
{
  PxlGate gate = pxl_gate_for (task->parent.plan);

  for (guint c = 0; c < 3; c++)
    gate.plane_offset_bytes[c] =
        (guint32) task->inputs.frame.offset_bytes[gate.samples[c].plane];
  return gate;
}
