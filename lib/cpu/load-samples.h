/* Brings evenly spaced samples of any layout into an array, on which loops can
 * be vectorised. */
#pragma once

#include "predicate.h"

/* Only a constant step lets the compiler vectorise these loads. */
#define LOAD_BYTES(step)          \
  case step:                      \
    for (gsize i = 0; i < n; i++) \
      to[i] = from[i * (step)];   \
    return

static inline void
load_samples (const PxlLayout *layout, const guint8 *restrict from,
    gsize step_bytes, gsize n, guint16 *restrict to)
{
  const PxlLayout own = *layout;

  if (own.sample_bytes == 1) {
    switch (step_bytes) {
      LOAD_BYTES (1);
      LOAD_BYTES (2);
      LOAD_BYTES (3);
      LOAD_BYTES (4);
      default:
        g_assert_not_reached ();
    }
  }
  for (gsize i = 0; i < n; i++)
    to[i] = (guint16) pxl_decode (
        &own, from[i * step_bytes] | (guint32) from[i * step_bytes + 1] << 8);
}
