/* What a change of the light makes of a colour. A gain is a multiple of
 * 1 / PXL_SAME_LIGHT. */
#ifndef PXL_GAIN_H
#define PXL_GAIN_H

#include "scene.h"

/* Gains are those of the brightness plus so many steps, since noise and stray
 * light would decide them in the dark. */
#define PXL_STRAY_LIGHT 6

PXL_INLINE gint32
pxl_light_in (gint32 brightness)
{
  return PXL_MAX (brightness + PXL_STRAY_LIGHT * PXL_STEP, 1);
}

/* What turns the brightness @before into @now. */
PXL_INLINE gint32
pxl_gain_between (gint32 before, gint32 now)
{
  return pxl_light_in (now) * PXL_SAME_LIGHT / pxl_light_in (before);
}

/* What a sensor would lose of the @colour, since its red, green or blue lies
 * beyond @white. */
PXL_INLINE PxlCellColour
pxl_beyond_white (PxlCellColour colour, gint32 white)
{
  gint32 red = colour.y + (colour.v >> 4) * 359 / 16 - white,
         blue = colour.y + (colour.u >> 4) * 454 / 16 - white;
  gint32 green =
      colour.y - ((colour.u >> 4) * 88 + (colour.v >> 4) * 183) / 16 - white;

  return pxl_colour_of_rgb (pxl_clamp (red, 0, 3 * PXL_WHITE),
      pxl_clamp (green, 0, 3 * PXL_WHITE), pxl_clamp (blue, 0, 3 * PXL_WHITE));
}

PXL_INLINE gint32
pxl_apply_gain (gint32 value, gint32 gain)
{
  return (value >> 2) * (gain - PXL_SAME_LIGHT) >> 8;
}

PXL_INLINE PxlCellColour
pxl_relight (PxlCellColour colour, gint32 gain)
{
  PxlCellColour lost = { 0, 0, 0 };

  colour.y += pxl_apply_gain (pxl_light_in (colour.y), gain);
  colour.u += pxl_apply_gain (colour.u, gain);
  colour.v += pxl_apply_gain (colour.v, gain);
  if (gain > PXL_SAME_LIGHT)
    lost = pxl_beyond_white (colour, PXL_WHITE);
  colour.y = pxl_clamp (colour.y - lost.y, 0, PXL_WHITE);
  colour.u = pxl_clamp (colour.u - lost.u, -PXL_WHITE, PXL_WHITE);
  colour.v = pxl_clamp (colour.v - lost.v, -PXL_WHITE, PXL_WHITE);
  return colour;
}

#endif
