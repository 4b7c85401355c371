#include "choices.h"

#include <math.h>

/* A square frame would be so many of the smallest objects wide. That is about
 * a person whom one can still tell from a post. */
#define OBJECTS_PER_FRAME 40
/* In code values, for a background or a reference that the user has chosen. A
 * still scene changes by less when it is compressed. */
#define LEAST_DIFFERENCE 15
/* A scrap that comes loose from an object lasts for fewer frames. */
#define SIGHTINGS_FOR_ID 5

/* The user has said what to compare the frames with, so only the test is left to
 * choose. */
static void
choose_plain_test (PxlSettings *settings, const PxlOptions *options)
{
  if (pxl_options_is_given (options, "auto-threshold") ||
      pxl_options_is_given (options, "threshold"))
    return;
  if (settings->background) {
    settings->auto_threshold = PXL_AUTO_NOISE;
    if (!pxl_options_is_given (options, "compare"))
      settings->compare = PXL_COMPARE_OUTSIDE;
  } else {
    settings->auto_threshold = PXL_AUTO_OTSU;
  }
  if (!pxl_options_is_given (options, "auto-threshold-floor"))
    settings->auto_threshold_floor = LEAST_DIFFERENCE;
}

void
pxl_choose_for_objects (PxlSettings *settings, const PxlOptions *options)
{
  settings->size_sets_closing = !pxl_options_is_given (options, "close-radius");
  if (pxl_options_is_given (options, "background") || settings->reference ||
      (settings->auto_threshold &&
          settings->auto_threshold != PXL_AUTO_NOISE)) {
    choose_plain_test (settings, options);
    return;
  }
  settings->models_scene = TRUE;
  settings->models_colour = !pxl_options_is_given (options, "channel");
  settings->auto_threshold = PXL_AUTO_NONE;
  settings->smooth = 0;
  if (!pxl_options_is_given (options, "threshold"))
    settings->threshold = -1;
  if (!pxl_options_is_given (options, "compare"))
    settings->compare = PXL_COMPARE_OUTSIDE;
  if (!pxl_options_is_given (options, "background-frames"))
    settings->background_frames = 0;
}

void
pxl_choose_object_sizes (PxlSettings *settings, const PxlShape *shape)
{
  gdouble size = settings->object_size > 0
      ? settings->object_size
      : sqrt ((gdouble) shape->width * shape->height) / OBJECTS_PER_FRAME;

  settings->object_size =
      round (100 * CLAMP (size, 1, PXL_MAX_OBJECT_SIZE)) / 100;
  /* It is one cell, unless the objects are too small to have gaps. */
  if (settings->size_sets_closing)
    settings->close_radius =
        (guint) lround (settings->object_size / PXL_CELLS_PER_OBJECT);
}

void
pxl_choose_object_blobs (
    PxlBlobSettings *settings, const PxlOptions *options, gdouble object_size)
{
  guint area = (guint) lround (object_size * object_size);

  if (!pxl_options_is_given (options, "min-area") &&
      (settings->max_area == 0 || area <= settings->max_area))
    settings->min_area = area;
}

void
pxl_choose_object_links (PxlLinkSettings *settings, const PxlOptions *options)
{
  if (!pxl_options_is_given (options, "min-hits"))
    settings->min_hits = SIGHTINGS_FOR_ID;
}
