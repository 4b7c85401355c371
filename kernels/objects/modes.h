/* How far a colour lies from a mode of the background. */
#ifndef PXL_MODES_H
#define PXL_MODES_H

#include "light.h"

/* The misfit of a colour that lies just at the limit of a mode. */
#define PXL_LIMIT 256
/* That limit is so many spreads away, in 1/16. */
#define PXL_BRIGHTNESS_SPREADS 64
#define PXL_COLOUR_SPREADS 64
/* But it is no nearer than so many steps, plus so many 256ths of the light.
 * Compression, and light that is a little uneven, stay below that. */
#define PXL_LEAST_BRIGHTNESS_STEPS 11
#define PXL_LEAST_BRIGHTNESS_SHARE 16
#define PXL_LEAST_COLOUR_STEPS 9
#define PXL_LEAST_COLOUR_SHARE 15
/* In steps. */
#define PXL_SATURATED_SPREAD 10

/* How far the brightness and the colour may be off. */
typedef struct
{
  gint32 brightness, colour;
} PxlTolerance;

PXL_INLINE PxlTolerance
pxl_tolerance_of (const PxlSceneState *state, const PxlMode *mode)
{
  gint32 light = pxl_light_in (mode->colour.y);
  gint32 follows_light = state->least_contrast < 0 ? -1 : 0,
         given = state->least_contrast + 1;
  gint32 brightness = given +
      (follows_light &
          (PXL_LEAST_BRIGHTNESS_STEPS * PXL_STEP +
              (light * PXL_LEAST_BRIGHTNESS_SHARE >> 8)));
  gint32 colour = given +
      (follows_light &
          (PXL_LEAST_COLOUR_STEPS * PXL_STEP +
              (light * PXL_LEAST_COLOUR_SHARE >> 8)));
  PxlTolerance tolerance = {
    PXL_MAX (brightness, mode->brightness_spread * PXL_BRIGHTNESS_SPREADS >> 4),
    PXL_MAX (colour, mode->colour_spread * PXL_COLOUR_SPREADS >> 4)
  };

  return tolerance;
}

PXL_INLINE gint32
pxl_weigh_distance (const PxlSceneParams *params, gint32 distance)
{
  return PXL_MIN (distance, PXL_WHITE) * params->sensitivity;
}

/* As a multiple of 1 / PXL_LIMIT. */
PXL_INLINE gint32
pxl_misfit (const PxlSceneParams *params, PxlTolerance tolerance,
    PxlCellColour expected, PxlCellColour colour)
{
  gint32 of_brightness =
      pxl_weigh_distance (params, pxl_distance (colour.y, expected.y)) /
      tolerance.brightness;
  gint32 of_colour =
      pxl_weigh_distance (params, pxl_colour_distance (colour, expected)) /
      tolerance.colour;

  return PXL_MAX (of_brightness, of_colour);
}

/* Whether the misfit is below @most, without a division. */
PXL_INLINE guint32
pxl_fits (const PxlSceneParams *params, PxlTolerance tolerance,
    PxlCellColour expected, PxlCellColour colour, gint32 most)
{
  guint32 brightness_fits =
      pxl_weigh_distance (params, pxl_distance (colour.y, expected.y)) <
      tolerance.brightness * most;
  guint32 colour_fits =
      pxl_weigh_distance (params, pxl_colour_distance (colour, expected)) <
      tolerance.colour * most;

  return brightness_fits & colour_fits;
}

/* The gain within the zone's range that brings the @mode nearest to @colour. */
PXL_INLINE gint32
pxl_best_gain (const PxlZone *zone, const PxlMode *mode, PxlCellColour colour)
{
  if (zone->least_gain == zone->most_gain)
    return PXL_SAME_LIGHT;
  return pxl_clamp (pxl_gain_between (mode->colour.y, colour.y),
      zone->least_gain, zone->most_gain);
}

/* What was saturated may turn out to have any colour when the light falls. */
PXL_INLINE PxlMode
pxl_relight_mode (PxlMode mode, gint32 gain)
{
  if (gain < PXL_SAME_LIGHT &&
      pxl_beyond_white (mode.colour, PXL_NEARLY_WHITE).y > 0)
    mode.colour_spread =
        PXL_MAX (mode.colour_spread, PXL_SATURATED_SPREAD * PXL_STEP);
  if (gain != PXL_SAME_LIGHT)
    mode.colour = pxl_relight (mode.colour, gain);
  return mode;
}

#endif
