#include "rows.h"

#include <math.h>

#include "core/error.h"
#include "core/scratch.h"
#include "linker.h"

/* In pixels. A place that is farther out is brought in, so that no square
 * overflows. */
#define FARTHEST 1e12

typedef struct
{
  const PxlRows *rows;
  PxlLinkSettings settings;
  PxlLinker *linker;
  guint32 *ids;
  /* The first row of each frame so far, as a guint64. */
  GArray *starts;
  PXL_SCRATCH_OF (PxlCentre) spots;
  PXL_SCRATCH_OF (PxlBlob) blobs;
} Run;

static inline gdouble
in_pixels (const PxlRows *rows, const gdouble *column, guint64 row)
{
  gdouble place = column ? column[row] * rows->scale : 0;

  return CLAMP (place, -FARTHEST, FARTHEST);
}

static PxlFrameStep
step_to (const PxlRows *rows, guint64 row)
{
  guint64 n_frames = row > 0
      ? (guint64) rows->frames[row] - (guint64) rows->frames[row - 1]
      : 1;

  return (PxlFrameStep){ (guint) MIN (n_frames, G_MAXUINT32),
    (gfloat) n_frames / (gfloat) rows->stride, 0, 1 };
}

/* They have only what the linker reads. */
static void
fill_blobs (Run *run, guint64 first, guint n)
{
  const PxlRows *rows = run->rows;

  for (guint i = 0; i < n; i++) {
    PxlBlob *blob = &run->blobs.at[i];
    guint16 box[4];

    for (guint k = 0; k < 4; k++)
      box[k] = (guint16) fmin (fmax (rows->box[k][first + i], 0), G_MAXUINT16);
    *blob = (PxlBlob){ .area = (guint32) fmin (
                           fmax (rows->area[first + i], 0), G_MAXINT),
      .box_x = box[0],
      .box_y = box[1],
      .box_width = box[2],
      .box_height = box[3] };
    run->spots.at[i].area = (gfloat) blob->area;
  }
}

static gboolean
link_frame (Run *run, guint64 first, guint64 n, GError **error)
{
  const PxlRows *rows = run->rows;
  PxlLinkFrame frame = { .step = step_to (rows, first),
    .number = run->starts->len,
    .n_spots = (guint) n,
    .ids = run->ids + first,
    .n_axes = rows->z ? 3 : 2,
    .volume = (gfloat) rows->volume };
  const PxlSighting *early;
  guint n_early;

  if (n > G_MAXINT ||
      !(frame.spots = PXL_RESERVE (&run->spots.scratch, PxlCentre, n)) ||
      (rows->area &&
          !(frame.blobs = PXL_RESERVE (&run->blobs.scratch, PxlBlob, n))))
    return PXL_FAIL (error, PXL_ERROR_MEMORY,
        "Out of memory for a frame of %" G_GUINT64_FORMAT
        " rows. Link fewer at a time.",
        n);
  for (guint i = 0; i < n; i++)
    run->spots.at[i] = (PxlCentre){ { in_pixels (rows, rows->x, first + i),
                                        in_pixels (rows, rows->y, first + i),
                                        in_pixels (rows, rows->z, first + i) },
      0, i };
  if (frame.blobs)
    fill_blobs (run, first, frame.n_spots);
  g_array_append_val (run->starts, first);
  if (!pxl_linker_link (run->linker, &run->settings, &frame, error))
    return FALSE;
  early = pxl_linker_get_early_sightings (run->linker, &n_early);
  for (guint i = 0; i < n_early; i++)
    run->ids[g_array_index (run->starts, guint64, early[i].frame) +
        (guint) early[i].track.blob] = early[i].track.id;
  return TRUE;
}

gboolean
pxl_rows_link (const PxlRows *rows, const PxlGiven *given, guint n_given,
    guint32 *ids, gchar **advice, GError **error)
{
  g_autoptr (PxlOptions) options =
      pxl_options_for_step (PXL_STEP_TRACKS, given, n_given, error);
  guint32 last_id = 0;
  g_autoptr (PxlLinker) linker = pxl_linker_new (&last_id, NULL);
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (guint64));
  Run run = { .rows = rows, .linker = linker, .ids = ids, .starts = starts };
  gboolean ok = TRUE;

  *advice = NULL;
  if (!options)
    return FALSE;
  run.settings = pxl_options_get_link_settings (options);
  run.settings.max_distance =
      MIN (run.settings.max_distance * rows->scale, G_MAXFLOAT);
  for (guint64 first = 0, end = 0; ok && first < rows->n_rows; first = end) {
    while (end < rows->n_rows && rows->frames[end] == rows->frames[first])
      end++;
    ok = link_frame (&run, first, end - first, error);
    if (ok && !*advice)
      *advice = pxl_linker_make_advice (linker);
  }
  pxl_scratch_clear (&run.spots);
  pxl_scratch_clear (&run.blobs);
  if (!ok)
    g_clear_pointer (advice, g_free);
  return ok;
}
