/* Spreads the values that a stream really uses from black to white. */
#pragma once

#include "exposure.h"

typedef enum
{
  PXL_STRETCH_AUTO,
  PXL_STRETCH_ALWAYS,
  PXL_STRETCH_NEVER,
} PxlStretchMode;

/* What is kept from frame to frame, so that the picture is steady. It is all
 * zero at the start of a stream. */
typedef struct
{
  /* The code values that become black and white. */
  gdouble black, white;
  /* Whether PXL_STRETCH_AUTO stretches at present. */
  gboolean is_needed;
  /* The faint frames in a row, and how many it takes to start stretching. */
  guint n_faint, patience;
} PxlStretch;

/* Takes in the next frame's @exposure. TRUE if it is to be stretched. */
gboolean pxl_stretch_follow (PxlStretch *stretch, PxlStretchMode mode,
    const PxlFrame *frame, const PxlExposure *exposure);

/* Rewrites the grey, Y, or R, G and B of @frame, which must be writable. */
void pxl_stretch_apply (const PxlStretch *stretch, const PxlFrame *frame,
    const PxlExposure *exposure);
