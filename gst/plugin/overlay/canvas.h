/* The clear sheet that the overlay draws on, and its pens. Marks are light with
 * a dark rim, so that they show on any frame, and still do once a grey format
 * has taken their colour. */
#pragma once

#include <cairo.h>
#include <gst/pixellist/meta-private.h>

typedef struct
{
  gdouble red, green, blue;
} PxlColour;

typedef struct
{
  gdouble left, top, right, bottom;
} PxlBox;

typedef struct
{
  cairo_t *cairo;
  gint width, height;
  /* The size of lines and text. It grows with the frame, so that they can still
   * be seen when that is scaled down for viewing. */
  gdouble unit;
  /* Red, except on grey video, where that would be dim. */
  PxlColour flag_colour;
  /* The PxlBoxes that a label must not cover. */
  GArray *taken;
} PxlCanvas;

/* Finds where a list's (@x, @y) lies for cairo, which counts from the corner of
 * the first pixel and not from its centre. FALSE if that is off the canvas. */
gboolean pxl_canvas_locate (const PxlCanvas *canvas, const PxlMap *map,
    gdouble x, gdouble y, gdouble *to_x, gdouble *to_y);

/* Strokes the path in @colour on a dark rim, and clears it. The line is cut
 * into dashes of length @dash, unless that is 0. */
void pxl_stroke_with_rim (
    cairo_t *cairo, PxlColour colour, gdouble width, gdouble dash);

void pxl_take_font (cairo_t *cairo, gdouble size);

/* How far @text advances in the present font. */
gdouble pxl_text_width (cairo_t *cairo, const gchar *text);

/* Measures how much of the canvas some marks are spread over, in square
 * cells. */
typedef struct
{
  gdouble side;
  guint n_columns, n_taken;
  guint8 *is_taken;
} PxlCells;

PxlCells pxl_cells_new (const PxlCanvas *canvas, gdouble side);

/* (@x, @y) must be on the canvas. */
void pxl_cells_take (PxlCells *cells, gdouble x, gdouble y);

/* Frees the cells, and returns the area of those that were taken. */
gdouble pxl_cells_finish (PxlCells *cells);
