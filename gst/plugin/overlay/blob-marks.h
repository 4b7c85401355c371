/* Rings or boxes around a list's blobs, and the trails of its tracks. */
#pragma once

#include "canvas.h"
#include "trails.h"

/* A flag that marks a blob out, with its letter and its column's name. */
typedef struct
{
  guint32 bit;
  gchar letter;
  const gchar *name;
} PxlFlagKey;

#define PXL_N_FLAG_KEYS 6
extern const PxlFlagKey pxl_flag_keys[PXL_N_FLAG_KEYS];

/* Where a blob is on the canvas. */
typedef struct
{
  gboolean is_visible, is_box;
  /* The centre, and how far the blob's own pixels reach from there. */
  gdouble x, y, radius;
  /* The box, or the square about the ring. */
  PxlBox outline;
  /* Only those that have a key. */
  guint32 flags;
} PxlMark;

typedef struct
{
  const PxlCanvas *canvas;
  GstPixelListResult *result;
  PxlMap map;
  /* One for each blob. */
  PxlMark *marks;
  guint n_marks;
  /* The usual distance between neighbouring blobs, and the width of line that
   * suits it. */
  gdouble spacing, line_width;
} PxlMarks;

PxlMarks pxl_marks_lay_out (
    const PxlCanvas *canvas, const GstPixelListMeta *meta);
void pxl_marks_clear (PxlMarks *marks);

/* Whether the blobs are so close that one could not tell whose a label is. */
static inline gboolean
pxl_marks_are_crowded (const PxlMarks *marks)
{
  return marks->n_marks > 12 && marks->spacing < 24 * marks->canvas->unit;
}

void pxl_marks_draw_blobs (const PxlMarks *marks);

/* @trails are those of pxl_trails_extend(). */
void pxl_marks_draw_trails (const PxlMarks *marks, const GArray *trails);

PxlColour pxl_track_colour (guint32 id);
