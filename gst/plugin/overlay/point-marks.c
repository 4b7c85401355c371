#include "point-marks.h"

#include <math.h>

/* Single pixels are too small to see, so up to this many points get a ring
 * each, if the rings cover no more than this share of the frame. */
#define MAX_RINGED_POINTS 2000
#define MAX_RINGED_SHARE 0.3
/* One green as cairo's premultiplied ARGB: opaque, and a quarter so. */
#define SOLID 0xff00ff40u
#define TINT 0x40004010u

typedef struct
{
  const PxlCanvas *canvas;
  PxlMap map;
  const GstPixelListPoint *points;
  guint n;
} Points;

static gboolean
locate (const Points *self, guint i, gdouble *x, gdouble *y)
{
  return pxl_canvas_locate (
      self->canvas, &self->map, self->points[i].x, self->points[i].y, x, y);
}

static gboolean
have_room_for_rings (const Points *self)
{
  const PxlCanvas *canvas = self->canvas;
  PxlCells cells;
  gdouble x, y;

  if (self->n > MAX_RINGED_POINTS)
    return FALSE;
  cells = pxl_cells_new (canvas, 8 * canvas->unit);
  for (guint i = 0; i < self->n; i++)
    if (locate (self, i, &x, &y))
      pxl_cells_take (&cells, x, y);
  return pxl_cells_finish (&cells) <=
      MAX_RINGED_SHARE * canvas->width * canvas->height;
}

/* One disc is drawn and then stamped at each point with the present source and
 * operator. Filling them all as one path takes time quadratic in the discs that
 * overlap. */
static void
stamp_discs (const Points *self, gdouble radius)
{
  gint reach = (gint) ceil (radius), side = 2 * reach + 1;
  cairo_surface_t *stamp =
      cairo_image_surface_create (CAIRO_FORMAT_A8, side, side);
  cairo_t *cairo = cairo_create (stamp);
  gdouble x, y;

  cairo_arc (cairo, side / 2.0, side / 2.0, radius, 0, 2 * G_PI);
  cairo_fill (cairo);
  cairo_destroy (cairo);
  for (guint i = 0; i < self->n; i++)
    if (locate (self, i, &x, &y))
      cairo_mask_surface (
          self->canvas->cairo, stamp, floor (x) - reach, floor (y) - reach);
  cairo_surface_destroy (stamp);
}

/* Ever smaller discs make the rim and the line, and the last ones clear the
 * inside. So neighbouring points share one ring, which leaves their spot
 * free. */
static void
ring_points (const Points *self)
{
  cairo_t *cairo = self->canvas->cairo;
  gdouble unit = self->canvas->unit;

  cairo_save (cairo);
  cairo_set_source_rgba (cairo, 0, 0, 0, 0.8);
  stamp_discs (self, 5.5 * unit);
  cairo_set_source_rgb (cairo, 0, 1, 0.25);
  stamp_discs (self, 4.75 * unit);
  cairo_set_operator (cairo, CAIRO_OPERATOR_DEST_OUT);
  stamp_discs (self, 3.25 * unit);
  cairo_restore (cairo);
}

static gboolean
is_painted (guint32 pixel)
{
  return pixel == TINT || pixel == SOLID;
}

static gboolean
is_on_outline (const PxlCanvas *canvas, const guint32 *pixel, gint x, gint y)
{
  return (x > 0 && !is_painted (pixel[-1])) ||
      (y > 0 && !is_painted (pixel[-canvas->width])) ||
      (x + 1 < canvas->width && !is_painted (pixel[1])) ||
      (y + 1 < canvas->height && !is_painted (pixel[canvas->width]));
}

/* Goes through all the pixels that each point now covers, and at least one. It
 * tints them, or with @outline makes those solid where the tint ends. */
static void
paint_points (const Points *self, gboolean outline)
{
  const PxlCanvas *canvas = self->canvas;
  const PxlMap *map = &self->map;
  cairo_surface_t *surface = cairo_get_target (canvas->cairo);
  guint32 *pixels = (guint32 *) cairo_image_surface_get_data (surface);
  gdouble reach_x = fmax (fabs (map->m[0][0] + map->m[0][1]) - 1, 0) / 2,
          reach_y = fmax (fabs (map->m[1][0] + map->m[1][1]) - 1, 0) / 2, x, y;

  cairo_surface_flush (surface);
  for (guint i = 0; i < self->n; i++) {
    gint left, right, top, bottom;

    locate (self, i, &x, &y);
    left = (gint) fmin (fmax (x - reach_x, 0), canvas->width);
    right = (gint) fmax (fmin (x + reach_x + 1, canvas->width), 0);
    top = (gint) fmin (fmax (y - reach_y, 0), canvas->height);
    bottom = (gint) fmax (fmin (y + reach_y + 1, canvas->height), 0);
    for (gint v = top; v < bottom; v++)
      for (gint u = left; u < right; u++) {
        guint32 *pixel = &pixels[(gsize) v * (gsize) canvas->width + (gsize) u];

        *pixel = outline && is_on_outline (canvas, pixel, u, v) ? SOLID : TINT;
      }
  }
  cairo_surface_mark_dirty (surface);
}

void
pxl_mark_points (
    const PxlCanvas *canvas, const GstPixelListMeta *meta, gboolean are_ringed)
{
  Points self = { canvas, pxl_meta_get_map (meta), NULL, 0 };

  self.points = gst_pixel_list_result_get_points (meta->result, &self.n);
  if (!are_ringed && have_room_for_rings (&self)) {
    ring_points (&self);
    are_ringed = TRUE;
  }
  paint_points (&self, FALSE);
  if (!are_ringed)
    paint_points (&self, TRUE);
}
