#include "canvas.h"

#include <math.h>

/* cairo's fixed-point numbers overflow not far beyond this. */
#define MAX_COORDINATE 1e6

gboolean
pxl_canvas_locate (const PxlCanvas *canvas, const PxlMap *map, gdouble x,
    gdouble y, gdouble *to_x, gdouble *to_y)
{
  pxl_map_point (map, x, y, &x, &y);
  *to_x = fmin (fmax (x + 0.5, -MAX_COORDINATE), MAX_COORDINATE);
  *to_y = fmin (fmax (y + 0.5, -MAX_COORDINATE), MAX_COORDINATE);
  return *to_x >= 0 && *to_x < canvas->width && *to_y >= 0 &&
      *to_y < canvas->height;
}

/* A thin line is one of a crowd, whose rims would darken the whole frame. So
 * its rim is fainter too. */
void
pxl_stroke_with_rim (
    cairo_t *cairo, PxlColour colour, gdouble width, gdouble dash)
{
  cairo_set_source_rgba (cairo, 0, 0, 0, fmin (0.8, width / 2));
  cairo_set_line_width (cairo, fmax (2 * width, width + 1.2));
  cairo_stroke_preserve (cairo);
  cairo_set_source_rgb (cairo, colour.red, colour.green, colour.blue);
  cairo_set_line_width (cairo, width);
  cairo_set_dash (
      cairo, (gdouble[]){ 1.2 * dash, 0.8 * dash }, dash ? 2 : 0, 0);
  cairo_stroke (cairo);
  cairo_set_dash (cairo, NULL, 0, 0);
}

void
pxl_take_font (cairo_t *cairo, gdouble size)
{
  cairo_select_font_face (
      cairo, "sans", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_BOLD);
  cairo_set_font_size (cairo, size);
}

gdouble
pxl_text_width (cairo_t *cairo, const gchar *text)
{
  cairo_text_extents_t extents;

  cairo_text_extents (cairo, text, &extents);
  return extents.x_advance;
}

PxlCells
pxl_cells_new (const PxlCanvas *canvas, gdouble side)
{
  gsize n_columns = (gsize) (canvas->width / side) + 1,
        n_rows = (gsize) (canvas->height / side) + 1;

  return (
      PxlCells){ side, (guint) n_columns, 0, g_malloc0 (n_columns * n_rows) };
}

void
pxl_cells_take (PxlCells *cells, gdouble x, gdouble y)
{
  gsize cell =
      (gsize) (y / cells->side) * cells->n_columns + (gsize) (x / cells->side);

  cells->n_taken += !cells->is_taken[cell];
  cells->is_taken[cell] = TRUE;
}

gdouble
pxl_cells_finish (PxlCells *cells)
{
  g_clear_pointer (&cells->is_taken, g_free);
  return cells->n_taken * cells->side * cells->side;
}
