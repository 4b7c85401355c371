#include "blob-marks.h"

#include <math.h>

#define BLOB_COLOUR ((PxlColour){ 1, 0.9, 0 })
/* In the canvas's units. A ring about a larger blob would hold much else. */
#define MAX_RINGED_SIDE 32
/* In pixels. Closer blobs have no room for rings, and get a dot each. */
#define MIN_RINGED_SPACING 12
/* The trails together cover no more than this share of the frame. */
#define MAX_TRAIL_SHARE 0.1
#define STEPS_PER_STROKE 32

/* list-overflowed is left out. All blobs have it or none, and the frame's red
 * border shows it. */
const PxlFlagKey pxl_flag_keys[PXL_N_FLAG_KEYS] = {
  { GST_PIXEL_LIST_BLOB_FLAG_FIT_FAILED, 'F', "fit-failed" },
  { GST_PIXEL_LIST_BLOB_FLAG_SATURATED, 'S', "saturated" },
  { GST_PIXEL_LIST_BLOB_FLAG_BLENDED, 'B', "blended" },
  { GST_PIXEL_LIST_BLOB_FLAG_MASKED, 'M', "masked" },
  { GST_PIXEL_LIST_BLOB_FLAG_APERTURE_CUT, 'A', "aperture-cut" },
  { GST_PIXEL_LIST_BLOB_FLAG_TOUCHES_EDGE, 'E', "touches-edge" },
};

/* None is the points' green, the blobs' yellow or the flags' red. */
PxlColour
pxl_track_colour (guint32 id)
{
  static const PxlColour colours[] = { { 0.2, 0.9, 1 }, { 1, 0.6, 1 },
    { 1, 0.7, 0.3 }, { 0.65, 0.7, 1 }, { 1, 1, 1 } };

  return colours[id % G_N_ELEMENTS (colours)];
}

/* The area that counts is that of the cells with blobs, so that a cluster in an
 * empty frame is seen to be crowded. */
static void
measure_crowding (PxlMarks *self)
{
  gdouble unit = self->canvas->unit, area;
  PxlCells cells = pxl_cells_new (self->canvas, 64 * unit);
  guint n_visible = 0;

  for (guint i = 0; i < self->n_marks; i++)
    if (self->marks[i].is_visible) {
      pxl_cells_take (&cells, self->marks[i].x, self->marks[i].y);
      n_visible++;
    }
  area = fmin (pxl_cells_finish (&cells),
      (gdouble) self->canvas->width * self->canvas->height);
  self->spacing = n_visible > 1 ? sqrt (area / n_visible) : 64 * unit;
  /* Lines thin out as the blobs crowd, but on a large frame no sooner than they
   * must. */
  self->line_width =
      fmax (self->spacing / 30, fmin (self->spacing / 15, 0.6 * unit));
  self->line_width = CLAMP (self->line_width, 1, 1.5 * unit);
}

/* The outline keeps clear of the blob's pixels. In a crowd a ring is no wider
 * than its share of the room, even if the blob is. */
static void
shape_mark (const PxlMarks *self, const GstPixelListBlob *blob, PxlMark *mark)
{
  const PxlCanvas *canvas = self->canvas;
  GstPixelListFlags kind = gst_pixel_list_result_get_flags (self->result);
  gdouble gap = 2.5 * self->line_width, x[2], y[2], side, reach;

  for (guint k = 0; k < PXL_N_FLAG_KEYS; k++)
    mark->flags |= blob->flags & pxl_flag_keys[k].bit;
  for (guint i = 0; i < 2; i++)
    pxl_canvas_locate (canvas, &self->map,
        blob->box_x - 0.5 + i * blob->box_width,
        blob->box_y - 0.5 + i * blob->box_height, &x[i], &y[i]);
  side = fmax (fabs (x[1] - x[0]), fabs (y[1] - y[0]));
  mark->radius = fmin (side / 2, canvas->width + canvas->height);
  mark->is_box = kind & GST_PIXEL_LIST_FLAG_OF_OBJECTS ||
      (side > MAX_RINGED_SIDE * canvas->unit &&
          (!(kind & GST_PIXEL_LIST_FLAG_OF_SPOTS) || blob->elongation > 2));
  reach = mark->radius + gap + (mark->flags ? self->line_width : 0);
  if (pxl_marks_are_crowded (self))
    reach = fmin (reach, 0.4 * self->spacing);
  /* A box is kept within the frame, so that all its sides show. */
  mark->outline = mark->is_box
      ? (PxlBox){ fmax (fmin (x[0], x[1]) - gap / 2, gap / 4),
          fmax (fmin (y[0], y[1]) - gap / 2, gap / 4),
          fmin (fmax (x[0], x[1]) + gap / 2, canvas->width - gap / 4),
          fmin (fmax (y[0], y[1]) + gap / 2, canvas->height - gap / 4) }
      : (PxlBox){ mark->x - reach, mark->y - reach, mark->x + reach,
          mark->y + reach };
}

PxlMarks
pxl_marks_lay_out (const PxlCanvas *canvas, const GstPixelListMeta *meta)
{
  PxlMarks self = {
    .canvas = canvas, .result = meta->result, .map = pxl_meta_get_map (meta)
  };
  const GstPixelListBlob *blobs =
      gst_pixel_list_result_get_blobs (meta->result, &self.n_marks);

  self.marks = g_new0 (PxlMark, self.n_marks);
  for (guint i = 0; i < self.n_marks; i++)
    self.marks[i].is_visible = pxl_canvas_locate (canvas, &self.map, blobs[i].x,
        blobs[i].y, &self.marks[i].x, &self.marks[i].y);
  measure_crowding (&self);
  for (guint i = 0; i < self.n_marks; i++)
    shape_mark (&self, &blobs[i], &self.marks[i]);
  return self;
}

void
pxl_marks_clear (PxlMarks *self)
{
  g_clear_pointer (&self->marks, g_free);
}

/* A flagged blob's outline is bold and dashed, to differ in grey too. */
static void
draw_blob (const PxlMarks *self, const PxlMark *mark)
{
  cairo_t *cairo = self->canvas->cairo;
  const PxlBox *box = &mark->outline;
  PxlColour colour = mark->flags ? self->canvas->flag_colour : BLOB_COLOUR;
  gdouble dash = 4 * self->line_width, radius = box->right - mark->x;

  if (mark->is_box) {
    cairo_rectangle (cairo, box->left, box->top, box->right - box->left,
        box->bottom - box->top);
  } else if (self->spacing >= MIN_RINGED_SPACING) {
    cairo_arc (cairo, mark->x, mark->y, radius, 0, 2 * G_PI);
    /* A whole number of dashes goes round. */
    dash = G_PI * radius / fmax (4, round (G_PI * radius / dash));
  } else {
    cairo_set_source_rgb (cairo, colour.red, colour.green, colour.blue);
    cairo_rectangle (cairo, floor (mark->x), floor (mark->y), 1, 1);
    cairo_fill (cairo);
    return;
  }
  if (mark->flags)
    pxl_stroke_with_rim (cairo, colour, 1.3 * self->line_width, dash);
  else
    pxl_stroke_with_rim (cairo, colour, self->line_width, 0);
}

void
pxl_marks_draw_blobs (const PxlMarks *self)
{
  for (guint i = 0; i < self->n_marks; i++)
    if (self->marks[i].is_visible)
      draw_blob (self, &self->marks[i]);
}

/* The trail is drawn backwards. It starts @clearance from the newest sighting,
 * so as to leave the spot free, and ends once it is @length long. It is stroked
 * a few steps at a time, since cairo intersects each step of a path with every
 * other. */
static void
draw_trail (const PxlMarks *self, const PxlTrail *trail, gdouble clearance,
    gdouble length)
{
  cairo_t *cairo = self->canvas->cairo;
  const PxlTrailPoint *points = (PxlTrailPoint *) trail->points->data;
  PxlColour colour = pxl_track_colour (trail->id);
  gdouble last_x = 0, last_y = 0, x, y;
  guint n = trail->points->len, n_steps = 0;

  for (guint i = n; i-- > 0 && length > 0;) {
    gdouble step;

    pxl_canvas_locate (
        self->canvas, &self->map, points[i].x, points[i].y, &x, &y);
    step = hypot (x - last_x, y - last_y);
    if (i < n - 1) {
      if (n_steps == 0 && step <= clearance)
        continue;
      if (n_steps == 0)
        cairo_move_to (cairo, last_x + (x - last_x) * clearance / step,
            last_y + (y - last_y) * clearance / step);
      cairo_line_to (cairo, x, y);
      length -= step;
      if (++n_steps % STEPS_PER_STROKE == 0) {
        pxl_stroke_with_rim (cairo, colour, self->line_width, 0);
        cairo_move_to (cairo, x, y);
      }
    }
    last_x = x;
    last_y = y;
  }
  pxl_stroke_with_rim (cairo, colour, self->line_width, 0);
}

void
pxl_marks_draw_trails (const PxlMarks *self, const GArray *trails)
{
  const GstPixelListTrack *tracks =
      gst_pixel_list_result_get_tracks (self->result, NULL);
  gdouble all_lengths = MAX_TRAIL_SHARE * self->canvas->width *
      self->canvas->height / self->line_width;

  for (guint i = 0; i < trails->len; i++) {
    const PxlMark *mark =
        tracks[i].blob >= 0 ? &self->marks[tracks[i].blob] : NULL;

    draw_trail (self, &g_array_index (trails, PxlTrail, i),
        mark && !mark->is_box ? mark->radius : 0, all_lengths / trails->len);
  }
}
